#pragma once

#include <filesystem>

#include "pipeline/isochrone/catchments.hpp"

namespace powertrain::isochrone {

io::IsochroneReport write_stored_masks(const Tile& tile, MaskStrips& strips,
                                       const std::filesystem::path& output);

} // namespace powertrain::isochrone
