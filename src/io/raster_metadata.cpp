#include "io/raster_metadata.hpp"

#include "support/text.hpp"

namespace powertrain::io {
namespace {

constexpr std::array<const char*, 2> sensor_domains{"RPC", "GEOLOCATION"};

/// A number in a domain becomes (number - `minus`) / `over` + `plus`.
void rescale_item(RasterMetadata& metadata, const char* domain, const std::string& name,
                  double minus, double over, double plus) {
    const auto tags = metadata.domains.find(domain);
    if (tags == metadata.domains.end() || !tags->second.contains(name)) {
        return;
    }
    // Vendors write "+002946.00 pixels".
    std::string& text = tags->second[name];
    std::string_view number = split(trim(text), ' ').front();
    number.remove_prefix(number.starts_with('+') ? 1 : 0);
    if (const std::optional<double> value = parse_double(number)) {
        text = concat((*value - minus) / over + plus);
    }
}

void rescale_sensor_axis(RasterMetadata& metadata, const std::string& in_rpc,
                         const std::string& in_arrays, double start, double step) {
    // RPCs count from the centre of the first pixel.
    rescale_item(metadata, "RPC", in_rpc + "_OFF", start - 0.5, step, -0.5);
    rescale_item(metadata, "RPC", in_rpc + "_SCALE", 0, step, 0);
    rescale_item(metadata, "GEOLOCATION", in_arrays + "_OFFSET", start, step, 0);
    rescale_item(metadata, "GEOLOCATION", in_arrays + "_STEP", 0, step, 0);
}

} // namespace

RasterMetadata relocated(RasterMetadata metadata, const GeoTransform& to_old) {
    if (to_old == same_grid) {
        return metadata;
    }
    const auto [left, x_by_column, x_by_row, top, y_by_column, y_by_row] = to_old;
    if (metadata.geotransform) {
        GeoTransform& ground = *metadata.geotransform;
        for (const std::size_t axis : {0U, 3U}) {
            const double per_column = ground[axis + 1];
            const double per_row = ground[axis + 2];
            ground[axis] = ground[axis] + per_column * left + per_row * top;
            ground[axis + 1] = per_column * x_by_column + per_row * y_by_column;
            ground[axis + 2] = per_column * x_by_row + per_row * y_by_row;
        }
    }
    const double area = x_by_column * y_by_row - x_by_row * y_by_column;
    for (ControlPoint& point : metadata.control_points) {
        const double x = point.column - left;
        const double y = point.row - top;
        point.column = (y_by_row * x - x_by_row * y) / area;
        point.row = (x_by_column * y - y_by_column * x) / area;
    }
    if (x_by_row == 0 && y_by_column == 0) {
        rescale_sensor_axis(metadata, "SAMP", "PIXEL", left, x_by_column);
        rescale_sensor_axis(metadata, "LINE", "LINE", top, y_by_row);
    } else {
        for (const char* domain : sensor_domains) {
            metadata.domains.erase(domain);
        }
    }
    return metadata;
}

bool has_place(const RasterMetadata& metadata) {
    return metadata.geotransform || !metadata.control_points.empty() ||
           metadata.domains.contains(sensor_domains[0]) ||
           metadata.domains.contains(sensor_domains[1]);
}

std::optional<std::size_t> alpha_band(const RasterMetadata& metadata) {
    for (std::size_t band = metadata.bands.size(); band-- > 1;) {
        if (metadata.bands[band].colour == "Alpha") {
            return band;
        }
    }
    return std::nullopt;
}

} // namespace powertrain::io
