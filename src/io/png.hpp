#pragma once

#include <filesystem>

#include <powertrain/host_array.hpp>

namespace powertrain::io {

/// Writes u8 (H, W) or (H, W, 1 to 4) as a PNG. It needs no optional feature, so previews work in
/// every build.
void write_png(const std::filesystem::path& path, const HostView& picture);

} // namespace powertrain::io
