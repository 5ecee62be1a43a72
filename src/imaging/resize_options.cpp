#include "imaging/resize_options.hpp"

#include <algorithm>
#include <cmath>

#include "support/require.hpp"

namespace powertrain {
namespace imaging {
namespace {

void check_channel_list(std::string_view name, const PerChannel& list, std::size_t channels) {
    require(list.size() == 1 || list.size() == channels, "resize: ", name, " has ", list.size(),
            " values; it needs 1, or one for each channel, of which the input has ", channels);
}

void check_resize_side(std::string_view name, const std::optional<std::size_t>& side) {
    require(!side || (*side >= 1 && *side <= max_resize_side), "resize: ", name,
            " must be from 1 to ", max_resize_side, ", not ", side.value_or(0));
}

void check_resampling(const ResizeOptions& options) {
    const Interpolation filter = options.interpolation;
    const bool has_lobes = filter == Interpolation::cubic || filter == Interpolation::lanczos;
    const bool fixed_point = is_fixed_point(options.rounding);
    require(fixed_point || !has_lobes,
            "resize: cubic and lanczos need the rounding pillow, pillow12 or torch");
    require(!options.antialias || has_lobes || filter == Interpolation::linear,
            "resize: antialias applies to linear interpolation only");
    require(options.rounding != ResizeRounding::torch || has_lobes ||
                filter == Interpolation::linear,
            "resize: torch rounding has no nearest or area; pillow rounding has both");
    require(!options.nodata || !fixed_point,
            "resize: nodata cannot be left out under the roundings of Pillow and torch; use float "
            "rounding");
    require(!options.nodata || !options.yuv, "resize: video frames have no nodata");
}

void check_normalising(const ResizeOptions& options) {
    require(options.dtype == DType::f32 || options.dtype == DType::f16 ||
                options.dtype == DType::u8 || options.dtype == DType::u16,
            "resize: the output type must be f32, f16, u8 or u16, not ", options.dtype);
    require(std::isfinite(static_cast<float>(options.scale)), "resize: scale must be finite");
    require(options.rounding != ResizeRounding::torch || options.scale != 0,
            "resize: torch rounding divides by scale, which is 0");
    for (std::size_t channel = 0; channel < options.mean.size(); ++channel) {
        require(std::isfinite(options.mean[channel]), "resize: mean must be finite");
    }
    for (std::size_t channel = 0; channel < options.std.size(); ++channel) {
        require(std::isnormal(options.std[channel]),
                "resize: std must be finite and not zero, but is ", options.std[channel]);
    }
}

void check_background(const PerChannel& background, DType dtype, std::size_t channels) {
    check_channel_list("background", background, channels);
    const float white = dtype == DType::u8 ? 255 : 65535;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const float value = background[channel];
        require(dtype == DType::f32 ? std::isfinite(value)
                                    : value >= 0 && value <= white && value == std::floor(value),
                "resize: the background ", value, " is no value of ", dtype);
    }
}

} // namespace

void check_resize_sides(std::string_view role, Size size) {
    require(size.width >= 1 && size.height >= 1, "resize: ", role, " must be at least 1x1, not ",
            size.width, 'x', size.height);
    require(std::max(size.width, size.height) <= max_resize_side, "resize: ", role, " is ",
            size.width, 'x', size.height, ", but the limit is ", max_resize_side, " pixels a side");
}

void check_resize_geometry(const ResizeOptions& options) {
    const std::array rules{options.inner.has_value(), options.shortest.has_value(),
                           options.multiple.has_value(), options.letterbox};
    require(std::count(rules.begin(), rules.end(), true) <= 1,
            "resize: give only one of inner, shortest, multiple and letterbox");
    require(!options.longest || options.shortest, "resize: longest needs shortest");
    require(!options.pixels || options.multiple, "resize: pixels needs multiple");
    require(has_size(options) || has_inner_rule(options),
            "resize: give a size of at least 1x1, or inner, shortest or multiple");
    if (has_size(options)) {
        check_resize_sides("the size", options.size);
    }
    if (options.inner) {
        check_resize_sides("inner", *options.inner);
    }
    check_resize_side("shortest", options.shortest);
    check_resize_side("longest", options.longest);
    check_resize_side("multiple", options.multiple);
    require(!options.pixels ||
                (options.pixels->most >= 1 && options.pixels->least <= options.pixels->most),
            "resize: pixels must be the least and then the most, which is at least 1");
    if (const auto& patches = options.patches) {
        constexpr std::size_t most = 1024;
        require(std::min({patches->side, patches->merge, patches->copies}) >= 1 &&
                    std::max({patches->side, patches->merge, patches->copies}) <= most,
                "resize: the side, merge and copies of patches must be from 1 to ", most);
    }
}

void check_resize_options(const ResizeOptions& options) {
    check_resize_geometry(options);
    require(!options.yuv || options.colours,
            "resize: yuv needs colours: bt601, bt709, bt601-full or bt709-full");
    require(!options.colours || options.yuv, "resize: colours needs yuv");
    require(!options.yuv || options.layout_in == Layout::hwc,
            "resize: layout_in does not apply to video frames");
    check_resampling(options);
    check_normalising(options);
}

void check_resize_options(const ResizeOptions& options, DType dtype, std::size_t channels) {
    check_resize_options(options);
    require(dtype == DType::u8 || dtype == DType::u16 || dtype == DType::f32,
            "resize: the input must be u8, u16 or f32, not ", dtype);
    require(options.rounding != ResizeRounding::opencv || dtype == DType::u8 ||
                options.interpolation == Interpolation::nearest,
            "resize: opencv rounding needs u8 input, not ", dtype,
            "; float rounding takes any type");
    require(!is_fixed_point(options.rounding) || dtype == DType::u8,
            "resize: the roundings of Pillow and torch need u8 input, not ", dtype);
    require(!options.yuv || dtype == DType::u8, "resize: a video frame must be u8, not ", dtype);
    const std::size_t kept = result_channels(options, channels);
    if (options.background && flattens(options, channels)) {
        check_background(*options.background, dtype, kept);
    }
    require(!options.swap_rb || kept >= 3,
            "resize: swapping red and blue needs 3 or 4 channels, but the input has ", kept);
    check_channel_list("pad", options.pad, kept);
    check_channel_list("mean", options.mean, kept);
    check_channel_list("std", options.std, kept);
}

} // namespace imaging

PerChannel::PerChannel(std::span<const float> values) : size_(values.size()) {
    require(size_ >= 1 && size_ <= values_.size(),
            "expected one value, or one for each of up to 4 channels, but got ", size_);
    std::copy(values.begin(), values.end(), values_.begin());
}

} // namespace powertrain
