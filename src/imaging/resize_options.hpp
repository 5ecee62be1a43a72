#pragma once

#include <cstddef>
#include <string_view>

#include <powertrain/resize.hpp>

namespace powertrain::imaging {

/// Coordinates are float32, which counts exactly up to here.
inline constexpr std::size_t max_resize_side = std::size_t{1} << 24U;

/// `role` names the size in the message: "the input".
void check_resize_sides(std::string_view role, Size size);

/// Refuses sizes and rules for them that contradict one another.
void check_resize_geometry(const ResizeOptions& options);

/// Refuses options that are wrong for any input.
void check_resize_options(const ResizeOptions& options);

/// Refuses those too that are wrong for pictures of this type and number of stored channels.
void check_resize_options(const ResizeOptions& options, DType dtype, std::size_t channels);

/// Whether it resamples with integer weights, as Pillow and torchvision do.
constexpr bool is_fixed_point(ResizeRounding rounding) {
    return rounding != ResizeRounding::floating && rounding != ResizeRounding::opencv;
}

/// Whether `size`, if there is one, is a window in the resampled picture.
constexpr bool has_inner_rule(const ResizeOptions& options) {
    return options.inner || options.shortest || options.multiple;
}

constexpr bool has_size(const ResizeOptions& options) {
    return options.size != Size{};
}

/// Whether a picture of so many stored channels is laid on the background.
constexpr bool flattens(const ResizeOptions& options, std::size_t channels) {
    return options.background && channels % 2 == 0;
}

constexpr std::size_t result_channels(const ResizeOptions& options, std::size_t channels) {
    return options.yuv ? 3 : channels - (flattens(options, channels) ? 1 : 0);
}

} // namespace powertrain::imaging
