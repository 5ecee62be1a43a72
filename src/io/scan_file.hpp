#pragma once

#include <filesystem>
#include <string>

#include "io/frame_stack.hpp"

// Both tell the format by the file's first bytes, and else by its extension.
namespace powertrain::io {

ScanFile open_scan_file(const std::filesystem::path& path, const std::string& entry);

/// A .npy file, a TIFF or a folder of TIFFs.
FrameStack open_frames(const std::filesystem::path& path);

} // namespace powertrain::io
