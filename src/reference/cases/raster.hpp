#pragma once

#include <powertrain/raster.hpp>

namespace powertrain::reference {

/// Trial::input of the raster cases.
struct RasterInput {
    HostArray image;
    std::size_t halvings = 0;
    TransformOptions turn{};
};

} // namespace powertrain::reference
