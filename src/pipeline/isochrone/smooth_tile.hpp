#pragma once

#include <filesystem>

#include <powertrain/io/isochrone.hpp>

#include "pipeline/isochrone/catchments.hpp"

namespace powertrain::isochrone {

/// The checks that need no input, which a batch makes once for all its tiles.
void check_request(const std::filesystem::path& output, const io::IsochroneOptions& options);

io::IsochroneReport smooth_tile(const Context& context, const io::IsochroneTile& files,
                                const io::IsochroneOptions& options, LastTravel& travel);

} // namespace powertrain::isochrone
