#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <powertrain/io/write_options.hpp>
#include <powertrain/streams.hpp>

// PNG, JPEG, WebP, GIF and BMP, known by their content. Pixels are u8 or u16: (H, W) for grey, else
// (H, W, C) for grey and alpha, RGB or RGBA. Palettes are expanded, the EXIF orientation is applied
// and an animation gives its first frame. A picture that is damaged or cut short is a FileError.
namespace powertrain::io {

struct PictureOptions {
    /// Gives 8-bit RGB: grey is repeated, alpha is dropped and 16 bits lose their low byte.
    bool rgb8 = false;
    /// The grey on which a picture is laid where its alpha is dropped.
    std::uint8_t background = 255;
};

POWERTRAIN_API HostArray read_picture(const std::filesystem::path& path,
                                      const PictureOptions& options = {});

/// Reads only the header. The pixels are decoded when an operation asks for them, on one of its
/// threads and into its own memory, so `encoded` must outlive the Reader. `name` is for errors.
POWERTRAIN_API Reader picture_reader(std::string_view encoded, const PictureOptions& options = {},
                                     const std::string& name = "the picture");

/// The same for a batch. Pictures that differ in channels become RGB, and those that differ in
/// depth become 8-bit.
POWERTRAIN_API std::vector<Reader> picture_readers(std::span<const std::string_view> encoded,
                                                   const PictureOptions& options = {});

/// Whether write_picture takes this name: .png, .jpg, .jpeg, .webp or .bmp, in any letter case.
POWERTRAIN_API bool is_picture_path(const std::filesystem::path& path);

/// Throws what write_picture would of this path, before the work that makes the picture.
POWERTRAIN_API void check_picture_output(const std::filesystem::path& path);

/// Writes (H, W) or (H, W, 1 to 4) in the format that the suffix names. The file appears whole or
/// not at all.
///
/// u8 is stored as it is. So is u16 in a PNG; the others get it scaled to 8 bits. Other types
/// are rounded and clamped to u8, or to u16 in a PNG if a value exceeds 255, except that floats
/// of which none exceeds 1 are first multiplied by 255. JPEG lays alpha on white.
POWERTRAIN_API void write_picture(const std::filesystem::path& path, const HostView& picture,
                                  const WriteOptions& options = {});

} // namespace powertrain::io
