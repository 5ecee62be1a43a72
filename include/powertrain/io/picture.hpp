#pragma once

#include <filesystem>

#include <powertrain/host_array.hpp>

namespace powertrain::io {

/// Whether the name ends in .png, .jpg, .jpeg or .webp, in any letter case.
POWERTRAIN_API bool is_picture_path(const std::filesystem::path& path);

/// Reads a PNG, JPEG or WebP file, whatever its name, as u8 or u16: (H, W) for grey, else
/// (H, W, C) for grey and alpha, RGB or RGBA. Palettes are expanded and the EXIF orientation is
/// applied. A file that is cut short is a FileError.
POWERTRAIN_API HostArray read_picture(const std::filesystem::path& path);

/// Writes (H, W) or (H, W, 1 to 4), with channels as read_picture gives them, in the format that
/// the extension names. The file appears whole or not at all.
///
/// u8 is stored as it is. So is u16 in a PNG; JPEG and WebP get it scaled to 8 bits. Other types
/// are rounded and clamped to u8, or to u16 in a PNG if a value exceeds 255, except that floats
/// of which none exceeds 1 are first multiplied by 255. JPEG drops alpha.
POWERTRAIN_API void write_picture(const std::filesystem::path& path, const HostView& picture);

} // namespace powertrain::io
