#include <algorithm>

#include "io/gdal/projection.hpp"
#include "isochrone/id_index.hpp"
#include "pipeline/isochrone/gdal/access/inputs.hpp"
#include "pipeline/isochrone/tile.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

/// Of a map, whose cells are streamed.
constexpr double most_map_cells = 0x1p32;

std::pair<Point, Point> bounds_of(const std::vector<Point>& points) {
    Point low{INFINITY, INFINITY};
    Point high{-INFINITY, -INFINITY};
    for (const Point point : points) {
        low = {std::min(low.x, point.x), std::min(low.y, point.y)};
        high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
    return {low, high};
}

std::string utm_zone_of(std::vector<Point> degrees) {
    // Fiji's streets lie on both sides of 180 degrees, and not around Greenwich.
    if (const auto [west, east] = bounds_of(degrees); east.x - west.x > 180) {
        for (Point& point : degrees) {
            point.x += point.x < 0 ? 360 : 0;
        }
    }
    const auto [low, high] = bounds_of(degrees);
    const int zone = static_cast<int>(std::floor(((low.x + high.x) / 2 + 180) / 6));
    return concat("EPSG:", (low.y + high.y >= 0 ? 32601 : 32701) + (zone + 60) % 60);
}

} // namespace

std::vector<Point> MapGrid::centres(const Section& section, const std::string& wanted) const {
    std::vector<Point> points = cell_centres(geotransform, section);
    io::gdal::reproject(points, crs, wanted, source.string());
    return points;
}

MapGrid grid_of_raster(const std::filesystem::path& path, const Shape& shape,
                       const io::RasterMetadata& metadata, const io::TravelOptions& options) {
    if (!metadata.geotransform) {
        throw FileError(path.string(), "has no place on the map: no CRS and geotransform");
    }
    return {path, crs_or_given(metadata.crs, options, path), *metadata.geotransform, shape[0],
            shape[1]};
}

HostArray band_values(const io::StoredArray& file, const HostArray& pixels, std::size_t band) {
    HostArray plane = HostArray::copy_of(pixels.select(2, band), DType::f64);
    const std::vector<io::RasterBand>& bands = file.metadata.bands;
    const io::RasterBand own = band < bands.size() ? bands[band] : io::RasterBand{};
    const bool has_alpha =
        !bands.empty() && bands.back().colour == "Alpha" && band + 1 < bands.size();
    const HostArray mask = file.mask ? HostArray::copy_of(file.mask->read_all(), DType::f32)
                           : has_alpha
                               ? HostArray::copy_of(pixels.select(2, bands.size() - 1), DType::f32)
                               : HostArray(DType::f32, {0});
    const std::span<const float> valid = mask.values<float>();
    const std::span<double> values = plane.values<double>();
    const bool single = pixels.dtype() == DType::f32;
    for_runs(values.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; ++at) {
            const bool nodata =
                single ? is_nodata(static_cast<float>(values[at]), file.metadata.nodata)
                       : is_nodata(values[at], file.metadata.nodata);
            values[at] = nodata || (!valid.empty() && valid[at] == 0)
                             ? NAN
                             : values[at] * own.scale + own.offset;
        }
    });
    return plane;
}

TravelMap::TravelMap(const Context& context, const std::filesystem::path& path,
                     const io::TravelOptions& options)
    : path_(path), options_(options) {
    NetworkOptions network{.reverse = options.reverse,
                           .speed = speed_of(options),
                           .max_snap = options.max_snap,
                           .min_piece = options.min_piece};
    check_network_options(network);
    blaming(path, [&] {
        std::optional<StreetMap> map = read_streets(path, options);
        if (!map) {
            read_friction(context);
            return;
        }
        require(
            !options.units,
            "holds streets, and --units is for a friction raster; for their pace, give --speed");
        crs_ = map->crs;
        space_ = map->space;
        network.ground = space_.ground;
        network.unit = space_.unit;
        travel_ = make_network(context, map->nodes, std::move(map->streets), network);
        nodes_ = std::move(map->nodes);
    });
}

void TravelMap::read_friction(const Context& context) {
    const io::StoredArray file = open_map(path_);
    require(options_.units.has_value(),
            "a friction raster needs its units: give --units min/m or km/h");
    require(!options_.speed && options_.time_field.empty() && options_.mode == io::TravelMode::walk,
            "is a friction raster, which has its own speeds; --mode, --speed and --time-field are "
            "for streets");
    friction_grid_ = grid_of_raster(path_, file.reader.shape(), file.metadata, options_);
    require(friction_grid_->height * friction_grid_->width <= max_nodes, "it has ",
            friction_grid_->height * friction_grid_->width, " cells; the limit is ", max_nodes);
    crs_ = friction_grid_->crs;
    space_ = space_of(crs_, path_);
    travel_ = Friction(
        context, band_values(file, file.reader.read_all(), 0), friction_grid_->geotransform,
        {options_.units, options_.neighbours, options_.corners, {}, space_.ground, space_.unit});
}

MapGrid TravelMap::grid(const io::MapGridOptions& options) const {
    if (options.cell && (!options.like.empty() || friction_grid_)) {
        travel().context().warn(concat("--cell is not used: the cells are those of ",
                                       (options.like.empty() ? path_ : options.like).string()));
    }
    if (!options.like.empty()) {
        const io::StoredArray file = open_map(options.like);
        return grid_of_raster(options.like, file.reader.shape(), file.metadata, options_);
    }
    return friction_grid_ ? *friction_grid_ : grid_around_nodes(options.cell.value_or(100));
}

MapGrid TravelMap::grid_around_nodes(double cell) const {
    require(cell > 0 && std::isfinite(cell), "isochrone: --cell must be above 0 m, not ", cell);
    std::string crs = crs_;
    std::vector<Point> points = nodes_;
    if (space_.ground != Ground::plane || space_.unit != 1) {
        io::gdal::reproject(points, crs_, degrees_crs, path_.string());
        crs = utm_zone_of(std::move(points));
        points = nodes_;
        io::gdal::reproject(points, crs_, crs, path_.string());
    }
    const auto [low, high] = bounds_of(points);
    const double margin = options_.max_snap;
    const Point first{std::floor((low.x - margin) / cell), std::floor((low.y - margin) / cell)};
    const Point last{std::ceil((high.x + margin) / cell), std::ceil((high.y + margin) / cell)};
    const Point sides{std::max(last.x - first.x, 1.0), std::max(last.y - first.y, 1.0)};
    require(sides.x * sides.y <= most_map_cells, path_.string(), ": a grid around it has ", sides.x,
            " x ", sides.y,
            " cells, and the limit is 2^32; give a larger --cell, or a smaller area with --like");
    return {path_,
            crs,
            {first.x * cell, cell, 0, last.y * cell, 0, -cell},
            static_cast<std::size_t>(sides.y),
            static_cast<std::size_t>(sides.x)};
}

Locations TravelMap::locate(PointSet& points) const {
    const std::string name = points.path.string();
    std::vector<Point> moved = std::move(points.points);
    io::gdal::reproject(moved, points.crs, crs_, name);
    Locations locations(travel(), view_of_points(moved));
    const bool counted = points.value_names == std::vector<std::string>{"places"};
    locations.check_placed(name, counted ? std::nullopt : std::optional<HostView>(points.values),
                           points.value_names);
    if (!points.remark.empty()) {
        travel().context().warn(concat(name, ": ", points.remark));
    }
    return locations;
}

} // namespace powertrain::isochrone
