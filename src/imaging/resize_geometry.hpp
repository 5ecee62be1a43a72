#pragma once

#include <cstddef>

#include <powertrain/resize.hpp>

namespace powertrain::imaging {

/// Coordinates are float32, which counts exactly up to here.
inline constexpr std::size_t max_resize_side = std::size_t{1} << 24U;

/// What the axes of HW, HWC or NHWC mean.
struct PictureAxes {
    std::size_t count = 1;
    Size size;
    std::size_t channels = 1;
    std::size_t row_axis = 0;
};

/// Refuses any other shape.
PictureAxes picture_axes(const Shape& shape);

/// Refuses options that are wrong for any input.
void check_resize_options(const ResizeOptions& options);

/// Refuses those too that are wrong for pictures of this type and number of channels.
void check_resize_options(const ResizeOptions& options, DType dtype, std::size_t channels);

/// Centres the resampled picture in an output of this size.
Placement place_in(Size output, Size source, const ResizeOptions& options);

/// The output size of a batch of `count` pictures, whose sizes `source(index)` gives.
template <class SizeOf>
Size batch_output_size(std::size_t count, const SizeOf& source, const ResizeOptions& options) {
    if (count == 0 || options.stride == 0) {
        return options.size;
    }
    const Size first = resize_placement(source(0), options).output;
    for (std::size_t index = 1; index < count; ++index) {
        if (resize_placement(source(index), options).output != first) {
            return options.size;
        }
    }
    return first;
}

/// NHWC or NCHW.
Shape batch_shape(std::size_t count, Size size, std::size_t channels, Layout layout);

} // namespace powertrain::imaging
