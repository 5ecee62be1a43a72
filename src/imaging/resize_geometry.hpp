#pragma once

#include <cstddef>

#include <powertrain/resize.hpp>

#include "imaging/resize_options.hpp"
#include "support/function_ref.hpp"

namespace powertrain::imaging {

/// What the axes of an input mean.
struct PictureAxes {
    std::size_t count = 1;
    Size size;
    /// As stored, so 1 for a video frame.
    std::size_t channels = 1;
    bool is_batch = false;
};

/// By `layout_in` and `yuv`. Refuses any other shape.
PictureAxes picture_axes(const Shape& shape, const ResizeOptions& options = {});

/// The input's shape with all four axes; a video frame's last has extent 1.
Shape with_four_axes(const PictureAxes& axes, const ResizeOptions& options);

/// NHWC or NCHW.
Shape batch_shape(std::size_t count, Size size, std::size_t channels, Layout layout);

/// What a picture's result takes of a batch's first axis: 1, or a row for each of its patches.
std::size_t entries_of(Size output, const ResizeOptions& options);

/// The shape of a batch with so many entries.
Shape result_shape(std::size_t entries, Size output, std::size_t channels,
                   const ResizeOptions& options);

/// What the pictures of a batch have in common.
class BatchGeometry {
public:
    /// `source(index)` gives each picture's size. An error calls it by `noun` and its index.
    BatchGeometry(std::size_t count, FunctionRef<Size(std::size_t)> source,
                  const ResizeOptions& options, std::string_view noun = "picture");

    [[nodiscard]] Shape shape(std::size_t channels) const {
        return result_shape(entries_, output_, channels, options_);
    }

    [[nodiscard]] Placement place(Size source) const;

private:
    const ResizeOptions& options_;
    Size output_;
    std::size_t entries_ = 0;
};

} // namespace powertrain::imaging
