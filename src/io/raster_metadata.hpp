#pragma once

#include <cstddef>
#include <optional>

#include <powertrain/io/raster_file.hpp>

namespace powertrain::io {

/// The `to_old` of a raster that has not moved.
inline constexpr GeoTransform same_grid{0, 1, 0, 0, 0, 1};

/// For a raster on a new grid, whose corner (x, y) lies where `to_old` says on the old one. RPCs
/// and geolocation arrays cannot follow a turn, and are then left out.
RasterMetadata relocated(RasterMetadata metadata, const GeoTransform& to_old);

/// Whether anything puts it on the ground.
bool has_place(const RasterMetadata& metadata);

std::optional<std::size_t> alpha_band(const RasterMetadata& metadata);

} // namespace powertrain::io
