#include <powertrain/io/picture.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "io/picture_formats.hpp"
#include "io/pixel_format.hpp"
#include "support/output_file.hpp"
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

Reader in_storable_type(const Format& format, const PictureKind& kind, const HostView& picture) {
    if (picture.dtype() == DType::u8 || (picture.dtype() == DType::u16 && kind.holds_16_bits)) {
        return picture;
    }
    if (picture.dtype() == DType::u16) {
        return in_picture_scale(picture, {DType::u8, 1.0F / 257});
    }
    const HostArray floats = HostArray::copy_of(picture, DType::f32);
    float highest = 0;
    for (const float value : floats.values<float>()) {
        if (std::isfinite(value)) {
            highest = std::max(highest, value);
        }
    }
    return in_picture_scale(floats, picture_scale(format, picture.dtype(), highest));
}

} // namespace

PictureScale picture_scale(const Format& format, DType dtype, float highest) {
    // The margin allows for the rounding of a blend.
    if (is_floating(dtype) && highest < 1.001F) {
        return {DType::u8, 255};
    }
    const bool deep = picture_kind(format, "a picture").holds_16_bits && highest >= 255.5F;
    return {deep ? DType::u16 : DType::u8, 1};
}

HostArray in_picture_scale(const HostView& samples, PictureScale scale) {
    const HostArray floats = HostArray::copy_of(samples, DType::f32);
    return scale.dtype == DType::u16 ? quantise<std::uint16_t>(floats, scale.gain)
                                     : quantise<std::uint8_t>(floats, scale.gain);
}

void check_picture_shape(const Format& format, const std::string& name, const Shape& shape) {
    require(shape.size() > 0 && (shape.rank() == 2 || (shape.rank() == 3 && shape[2] <= 4)), name,
            ": a picture file holds (H, W) or (H, W, 1 to 4), not ", shape);
    const std::size_t longest = picture_kind(format, name).longest_side;
    require(std::max(shape[0], shape[1]) <= longest && shape[0] * shape[1] <= max_picture_pixels,
            name, ": ", format.name, " holds at most ", longest, " pixels a side and ",
            max_picture_pixels, " in all, not ", shape, "; write .tif or .npy instead");
}

std::string encode_picture(const Format& format, const std::string& name, const HostView& picture) {
    check_picture_shape(format, name, picture.shape());
    const PictureKind& kind = picture_kind(format, name);
    const std::size_t given = pixel_format_of(picture).channels;
    const bool alpha = given % 2 == 0;
    const std::size_t channels =
        (given < 3 && kind.holds_grey ? 1 : 3) + (alpha && kind.holds_alpha ? 1 : 0);
    const Reader typed = in_storable_type(
        format, kind, picture.reshape({picture.extent(0), picture.extent(1), given}));
    const Reader stored = in_format(typed, {typed.dtype(), channels}, {.alpha = alpha});
    const HostView* const as_given = stored.in_memory();
    return as_given != nullptr && as_given->is_contiguous() ? kind.codec->encode(*as_given)
                                                            : kind.codec->encode(stored.read_all());
}

bool is_picture_path(const std::filesystem::path& path) {
    const Format* const format = find_output_format(path, Role::image);
    return format != nullptr && is_picture_format(*format);
}

void check_picture_output(const std::filesystem::path& path) {
    const Format& format = picture_format_for(path);
    picture_kind(format, path.string());
    check_output(path, other_than(format));
}

void write_picture(const std::filesystem::path& path, const HostView& picture,
                   const WriteOptions& options) {
    const JobFiles job(options.overwrite);
    const Format& format = picture_format_for(path);
    write_file(path, encode_picture(format, path.string(), picture), other_than(format));
}

} // namespace powertrain::io
