#include "isochrone/access/travel.hpp"

#include <algorithm>
#include <numbers>

#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace powertrain::isochrone {

std::uint32_t limit_of(std::optional<double> minutes) {
    if (!minutes) {
        return never - 1;
    }
    require(*minutes > 0 && std::isfinite(*minutes),
            "isochrone: a limit must be a number of minutes above 0, not ", *minutes);
    return std::min(capped_time(rounded(60000 * *minutes)), never - 1);
}

Position Space::operator()(Point point) const {
    if (ground == Ground::plane) {
        return {point.x * unit, point.y * unit, 0};
    }
    constexpr double equator = 6378137;
    constexpr double eccentricity_squared = 6.69437999014e-3;
    constexpr double degree = std::numbers::pi / 180;
    const bool mercator = ground == Ground::web_mercator;
    const double east = point.x * unit * (mercator ? 1 / equator : degree);
    const double north =
        mercator ? std::atan(std::sinh(point.y * unit / equator)) : point.y * unit * degree;
    if (!(std::abs(north) <= std::numbers::pi / 2 && std::abs(east) <= 2 * std::numbers::pi)) {
        return {NAN, NAN, NAN};
    }
    const double sine = std::sin(north);
    const double radius = equator / std::sqrt(1 - eccentricity_squared * (sine * sine));
    const double ring = radius * std::cos(north);
    return {ring * std::cos(east), ring * std::sin(east),
            radius * (1 - eccentricity_squared) * sine};
}

void for_runs(std::size_t count, FunctionRef<void(std::size_t, std::size_t)> work) {
    constexpr std::size_t run = 4096;
    parallel_for(ceil_div(count, run),
                 [&](std::size_t at) { work(at * run, std::min(count, (at + 1) * run)); });
}

void require_points(const HostView& points, std::string_view role) {
    require(points.rank() == 2 && points.extent(1) == 2, "isochrone: ", role,
            " must be (N, 2), not ", points.shape());
}

std::vector<Point> points_of(const HostView& points) {
    std::vector<Point> result(points.extent(0));
    Reader(points).read({0, 0}, {result.data(), {DType::f64, points.shape()}});
    return result;
}

HostView view_of_points(std::span<const Point> points) {
    return {points.data(), {DType::f64, {points.size(), 2}}};
}

std::vector<Point> cell_centres(const GeoTransform& geotransform, const Section& section) {
    const GeoTransform& g = geotransform;
    std::vector<Point> centres;
    centres.reserve(section.shape.size());
    for (std::size_t row = 0; row < section.shape[0]; ++row) {
        const double y = static_cast<double>(section.origin[0] + row) + 0.5;
        for (std::size_t column = 0; column < section.shape[1]; ++column) {
            const double x = static_cast<double>(section.origin[1] + column) + 0.5;
            centres.push_back({g[1] * x + g[2] * y + g[0], g[4] * x + g[5] * y + g[3]});
        }
    }
    return centres;
}

const Context& Travel::context() const noexcept {
    return state_->context;
}

} // namespace powertrain::isochrone
