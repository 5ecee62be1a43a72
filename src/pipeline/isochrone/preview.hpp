#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <powertrain/host_array.hpp>

namespace powertrain::isochrone {

/// What can be checked before the work. An empty path asks for no preview.
void check_preview(const std::filesystem::path& path, const std::string& band);

/// `wanted` is a name, a number from 1, or empty for the first.
std::size_t band_to_preview(const std::vector<std::string>& names, const std::string& wanted);

void write_preview(const std::filesystem::path& path, const HostView& band,
                   const std::string& title);

} // namespace powertrain::isochrone
