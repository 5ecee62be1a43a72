#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <powertrain/host_array.hpp>

#include "support/input_file.hpp"

// What each picture format's library is asked to do.
namespace powertrain::io {

inline constexpr std::size_t max_picture_side = 1'000'000;
inline constexpr std::size_t max_picture_pixels = std::size_t{1} << 30U;
inline constexpr std::size_t max_picture_file_bytes = (std::size_t{1} << 31U) - 1;

/// An encoded picture. Of a file, only as much is read as is asked for.
class PictureBytes {
public:
    explicit PictureBytes(const std::filesystem::path& path);
    PictureBytes(std::string name, std::string_view encoded);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// At least the first `bytes`, or all that there are. It lasts until the next call.
    std::string_view first(std::size_t bytes);
    std::string_view all() { return first(size_); }
    /// Fails if the picture ends before these bytes do.
    [[nodiscard]] std::string copy(std::size_t position, std::size_t bytes) const;

    /// These throw a FileError that names the picture.
    [[noreturn]] void fail(std::string_view problem) const;
    [[noreturn]] void fail_as_cut() const { fail("the picture is cut short"); }
    [[noreturn]] void fail_as_damaged(std::string_view detail) const;

    /// Refuses sides past the limits, or more than a format can hold that packs at most
    /// `pixels_per_byte`, before anything is allocated for them.
    void check_claim(std::size_t width, std::size_t height, std::size_t pixels_per_byte) const;

private:
    std::string name_;
    std::optional<InputFile> file_;
    std::size_t size_ = 0;
    HostArray buffer_;
    std::string_view loaded_;
};

/// What a picture holds, known without decoding it.
struct PictureHeader {
    /// (H, W, C) as stored, once a palette and its transparency are expanded.
    Shape shape{};
    DType dtype = DType::u8;
    /// The EXIF tag, 1 to 8.
    unsigned orientation = 1;

    bool operator==(const PictureHeader&) const = default;
};

/// Pixels are contiguous (H, W, C): grey, grey and alpha, RGB or RGBA.
struct PictureCodec {
    PictureHeader (*describe)(PictureBytes& bytes);
    /// `out` is as `describe` says of these bytes. Damage is a FileError.
    void (*decode)(PictureBytes& bytes, const MutableHostView& out);
    /// Null if the format is only read.
    std::string (*encode)(const HostView& pixels);
};

extern const PictureCodec png_codec;
extern const PictureCodec jpeg_codec;
extern const PictureCodec webp_codec;
extern const PictureCodec gif_codec;
extern const PictureCodec bmp_codec;

/// 1 if the tag is absent. Damaged EXIF data is common and leaves the picture as it is stored.
unsigned exif_orientation(std::string_view exif);

} // namespace powertrain::io
