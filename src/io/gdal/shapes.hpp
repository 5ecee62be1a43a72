#pragma once

#include <span>
#include <string>
#include <vector>

#include <powertrain/isochrone.hpp>

#include "support/function_ref.hpp"

// Coordinates from an OGRGeometryH.
namespace powertrain::io::gdal {

/// Of a line or a ring.
std::vector<isochrone::Point> vertices_of(void* line);

/// NaN if it has none.
isochrone::Point centroid_of(void* geometry);

/// Visits each line in it. If it holds anything else, gives that shape's name; else "".
std::string for_each_line(void* geometry,
                          FunctionRef<void(std::span<const isochrone::Point>)> visit);

} // namespace powertrain::io::gdal
