#include <powertrain/io/picture.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "io/opencv/picture_codec.hpp"
#include "io/picture_header.hpp"
#include "io/png.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

template <class Sample> HostArray quantise(const HostArray& floats, float gain) {
    HostArray out(dtype_of<Sample>(), floats.shape());
    const auto values = floats.values<float>();
    std::transform(values.begin(), values.end(), out.values<Sample>().begin(), [=](float value) {
        constexpr float white = std::numeric_limits<Sample>::max();
        return static_cast<Sample>(value > 0 ? std::nearbyint(std::min(value * gain, white)) : 0);
    });
    return out;
}

HostArray in_storable_type(const HostView& picture, bool holds_16_bits) {
    if (picture.dtype() == DType::u8 || (picture.dtype() == DType::u16 && holds_16_bits)) {
        return HostArray::copy_of(picture);
    }
    const HostArray floats = HostArray::copy_of(picture, DType::f32);
    if (picture.dtype() == DType::u16) {
        return quantise<std::uint8_t>(floats, 1.0F / 257);
    }
    float highest = 0;
    for (const float value : floats.values<float>()) {
        if (std::isfinite(value)) {
            highest = std::max(highest, value);
        }
    }
    // The margin allows for the rounding of a blend.
    if (is_floating(picture.dtype()) && highest < 1.001F) {
        return quantise<std::uint8_t>(floats, 255);
    }
    return holds_16_bits && highest >= 255.5F ? quantise<std::uint16_t>(floats, 1)
                                              : quantise<std::uint8_t>(floats, 1);
}

std::size_t longest_side(const std::string& extension) {
    if (extension == ".png") {
        return max_picture_side;
    }
    return extension == ".webp" ? 16383 : 65500;
}

} // namespace

bool is_picture_path(const std::filesystem::path& path) {
    const std::string extension = extension_of(path);
    return extension == ".png" || extension == ".jpg" || extension == ".jpeg" ||
           extension == ".webp";
}

HostArray read_picture(const std::filesystem::path& path) {
    if constexpr (features::opencv) {
        std::string file = read_file(path, max_picture_file_bytes);
        const PictureHeader header = parse_picture_header(path.string(), file);
        // The profile is not applied, and libpng would complain of a common one on standard error.
        file.erase(header.profile_position, header.profile_bytes);
        return decode_picture(path.string(), file, header);
    } else {
        features::throw_missing("opencv", path.string());
    }
}

void write_picture(const std::filesystem::path& path, const HostView& picture) {
    const std::string name = path.string();
    const std::string extension = extension_of(path);
    require(is_picture_path(path), name, ": a picture's name ends in .png, .jpg, .jpeg or .webp");
    require(picture.size() > 0 &&
                (picture.rank() == 2 || (picture.rank() == 3 && picture.extent(2) <= 4)),
            name, ": a picture file holds (H, W) or (H, W, 1 to 4), not ", picture.shape());
    require(std::max(picture.extent(0), picture.extent(1)) <= longest_side(extension), name,
            ": this format holds at most ", longest_side(extension), " pixels a side, not ",
            picture.shape());

    const bool png = extension == ".png";
    const HostArray pixels = in_storable_type(picture, png);
    // OpenCV would widen grey with alpha to RGBA.
    const bool grey_alpha = pixels.rank() == 3 && pixels.extent(2) == 2;
    if (png && pixels.dtype() == DType::u8 && (grey_alpha || !features::opencv)) {
        write_png(path, pixels);
    } else if constexpr (features::opencv) {
        encode_picture(path, pixels);
    } else {
        features::throw_missing("opencv", name);
    }
}

} // namespace powertrain::io
