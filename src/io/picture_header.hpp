#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <powertrain/dtype.hpp>
#include <powertrain/size.hpp>

namespace powertrain::io {

inline constexpr std::size_t max_picture_side = 1'000'000;
inline constexpr std::size_t max_picture_pixels = std::size_t{1} << 30U;
inline constexpr std::size_t max_picture_file_bytes = (std::size_t{1} << 31U) - 1;

/// What a picture file holds, known without decoding it.
struct PictureHeader {
    Size stored;
    /// Once a palette and its transparency are expanded.
    std::size_t channels = 0;
    DType dtype = DType::u8;
    /// The EXIF tag, 1 to 8.
    unsigned orientation = 1;
    /// Where a PNG's colour profile lies in the file.
    std::size_t profile_position = 0;
    std::size_t profile_bytes = 0;

    [[nodiscard]] bool transposed() const noexcept { return orientation >= 5; }
    [[nodiscard]] Size upright() const noexcept {
        return transposed() ? Size{stored.height, stored.width} : stored;
    }
};

/// Walks the structure of a whole PNG, JPEG or WebP file. OpenCV would allocate whatever a header
/// claims, fill the rest of a cut JPEG with grey, and ignore the orientation when it keeps alpha.
/// A file that is cut, too large or of another format is a FileError about `name`.
PictureHeader parse_picture_header(const std::string& name, std::string_view file);

} // namespace powertrain::io
