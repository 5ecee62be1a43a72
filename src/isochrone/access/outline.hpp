#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <powertrain/geotransform.hpp>
#include <powertrain/isochrone.hpp>

namespace powertrain::isochrone {

/// The union of a raster's cells, each y * width + x, as polygons that are valid together: one for
/// each piece whose cells share sides. Rings are closed, and outer ones run anticlockwise.
std::vector<Polygon> outline_cells(std::span<const std::uint32_t> cells, std::size_t width,
                                   const GeoTransform& geotransform);

} // namespace powertrain::isochrone
