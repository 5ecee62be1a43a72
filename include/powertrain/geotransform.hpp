#pragma once

#include <array>

namespace powertrain {

/// GDAL's six numbers. The top left corner of the pixel in column x and row y lies on the ground at
/// (g[0] + x * g[1] + y * g[2], g[3] + x * g[4] + y * g[5]).
using GeoTransform = std::array<double, 6>;

} // namespace powertrain
