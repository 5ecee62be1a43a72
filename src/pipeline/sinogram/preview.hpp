#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <powertrain/host_array.hpp>

namespace powertrain::io {

/// Throws unless a PNG can be written there, so that a long job does not find out at its end.
void check_picture_path(const std::filesystem::path& input, const std::filesystem::path& png);

/// Contiguous f32 as u8, with the darkest and brightest 0.2% clipped. NaN is black.
HostArray grey_picture(const HostView& values);

/// Lays u8 tiles (count, size, size) out in a grid, each under its label, which is a number.
HostArray labelled_sheet(const HostView& tiles, const std::vector<std::string>& labels);

} // namespace powertrain::io
