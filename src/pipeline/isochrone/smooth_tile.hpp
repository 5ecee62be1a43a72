#pragma once

#include <filesystem>

#include <powertrain/io/isochrone.hpp>

namespace powertrain::isochrone {

/// The checks that need no input, which a batch makes once for all its tiles.
void check_request(const std::filesystem::path& output, const io::IsochroneOptions& options);

} // namespace powertrain::isochrone
