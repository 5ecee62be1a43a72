#include "io/gdal/projection.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "io/gdal/vector_api.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace powertrain::io::gdal {

using isochrone::Point;

OwnedHandle parse_crs(const std::string& crs, const ErrorTrap& trap) {
    OwnedHandle reference(OSRNewSpatialReference(nullptr), OSRRelease);
    trap.check(OSRSetFromUserInput(reference.get(), crs.c_str()) == OGRERR_NONE,
               concat("the CRS '", crs.substr(0, 60), "' is not understood"));
    OSRSetAxisMappingStrategy(reference.get(), OAMS_TRADITIONAL_GIS_ORDER);
    return reference;
}

std::string wkt_of(void* reference, const ErrorTrap& trap) {
    constexpr std::array<const char*, 2> format{"FORMAT=WKT2_2018", nullptr};
    char* text = nullptr;
    const OGRErr status = OSRExportToWktEx(reference, &text, format.data());
    const OwnedHandle owned(text, VSIFree);
    trap.check(status == OGRERR_NONE, "its CRS is not understood");
    return text;
}

CrsKind kind_of_crs(const std::string& crs, const std::string& path) {
    const ErrorTrap trap(path);
    const OwnedHandle reference = parse_crs(crs, trap);
    if (OSRIsGeographic(reference.get()) != 0) {
        const double degrees =
            OSRGetAngularUnits(reference.get(), nullptr) * 180 / std::numbers::pi;
        return {.geographic = true, .unit = std::abs(degrees - 1) < 1e-9 ? 1 : degrees};
    }
    return {.web_mercator = OSRIsSame(reference.get(), parse_crs("EPSG:3857", trap).get()) != 0,
            .unit = OSRGetLinearUnits(reference.get(), nullptr)};
}

Projection::Projection(const std::string& from, const std::string& to, std::string path)
    : path_(std::move(path)), transformation_(nullptr, OCTDestroyCoordinateTransformation) {
    if (from == to) {
        return;
    }
    const ErrorTrap trap(path_);
    const OwnedHandle source = parse_crs(from, trap);
    const OwnedHandle target = parse_crs(to, trap);
    if (OSRIsSame(source.get(), target.get()) == 0) {
        transformation_.reset(OCTNewCoordinateTransformation(source.get(), target.get()));
        trap.check(transformation_ != nullptr, "cannot be reprojected");
    }
}

void Projection::apply(std::span<Point> points) const {
    if (!transformation_) {
        return;
    }
    const ErrorTrap quiet(path_);
    std::vector<double> x(points.size());
    std::vector<double> y(points.size());
    std::vector<int> done(points.size());
    std::transform(points.begin(), points.end(), x.begin(), [](Point point) { return point.x; });
    std::transform(points.begin(), points.end(), y.begin(), [](Point point) { return point.y; });
    OCTTransformEx(transformation_.get(), static_cast<int>(points.size()), x.data(), y.data(),
                   nullptr, done.data());
    for (std::size_t at = 0; at < points.size(); ++at) {
        points[at] =
            done[at] != 0 && std::isfinite(x[at] + y[at]) ? Point{x[at], y[at]} : Point{NAN, NAN};
    }
}

void reproject(std::span<Point> points, const std::string& from, const std::string& to,
               const std::string& path) {
    // Setting one up takes as long as some thousand points.
    constexpr std::size_t block = 16384;
    const std::size_t tasks = std::min(ceil_div(points.size(), block), host_threads());
    parallel_for(tasks, [&](std::size_t task) {
        const Projection projection(from, to, path);
        for (std::size_t at = task * block; at < points.size(); at += tasks * block) {
            projection.apply(points.subspan(at, std::min(block, points.size() - at)));
        }
    });
}

} // namespace powertrain::io::gdal
