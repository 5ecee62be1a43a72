#pragma once

#include <filesystem>
#include <string>

#include "io/formats.hpp"
#include "io/picture_codec.hpp"

namespace powertrain::io {

/// What the table of formats does not say of a picture format.
struct PictureKind {
    /// The Meson option that brings the codec, which is null without it.
    std::string_view feature;
    const PictureCodec* codec = nullptr;
    // The rest is about writing.
    std::size_t longest_side = 0;
    bool holds_16_bits = false;
    bool holds_alpha = false;
    bool holds_grey = false;
};

bool is_picture_format(const Format& format);

/// `format` is one of picture_formats(). Throws about `name` if this build lacks its library.
const PictureKind& picture_kind(const Format& format, const std::string& name);

/// By content, and by suffix. Both throw a FileError that lists the formats which would do.
const Format& picture_format_of(PictureBytes& bytes);
const Format& picture_format_for(const std::filesystem::path& output);

/// The roles of so many channels in a picture file.
std::vector<RasterBand> picture_bands(std::size_t channels);

/// What a name suggests of a file in a folder of pictures, or given in place of one.
enum class FileHint { none, picture, array, list, companion };
FileHint hint_of_name(const std::filesystem::path& path);

/// The upright pixels, decoded when they are read.
Reader open_picture(const std::filesystem::path& path);

/// Refuses a shape that the format cannot hold.
void check_picture_shape(const Format& format, const std::string& name, const Shape& shape);

/// The file's content, by write_picture's rules.
std::string encode_picture(const Format& format, const std::string& name, const HostView& picture);

/// How samples that are neither u8 nor u16 become a picture's.
struct PictureScale {
    DType dtype = DType::u8;
    float gain = 1;
};

/// For samples of this type whose highest finite value is `highest`.
PictureScale picture_scale(const Format& format, DType dtype, float highest);
HostArray in_picture_scale(const HostView& samples, PictureScale scale);

} // namespace powertrain::io
