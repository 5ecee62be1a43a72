#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <powertrain/resize.hpp>

namespace powertrain::io {

/// The rows of frame, left, top, right, bottom, in that order or as a header names them. A frame is
/// its index or its file's name, and may be left out if there is only one.
std::vector<FrameBox> read_box_table(const std::filesystem::path& table,
                                     std::span<const std::filesystem::path> frames,
                                     const std::string& encoding);

} // namespace powertrain::io
