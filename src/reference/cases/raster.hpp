#pragma once

#include <powertrain/raster.hpp>

#include "reference/cases/case.hpp"

namespace powertrain::reference {

/// Trial::input of the raster cases.
struct RasterInput {
    HostArray image;
    std::size_t halvings = 0;
    TransformOptions turn{};
};

std::vector<Case> masked_raster_cases();

} // namespace powertrain::reference
