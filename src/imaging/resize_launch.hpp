#pragma once

#include <cstddef>
#include <span>

#include <powertrain/resize.hpp>

#include "imaging/resize_tables.hpp"

namespace powertrain::imaging {

/// The pictures of one launch. Their rows are dense, and lie less than 2^32 elements apart.
struct ResizeInput {
    /// Starts at the first picture's first sample.
    const Array& start;
    std::size_t channels;
    /// One for each picture, or one for all, which then lie `picture_step` elements apart.
    std::span<const ResizeSource> sources;
    std::size_t picture_step = 0;
};

/// Whether the kernels can read this HW, HWC or NHWC view as it is.
bool has_dense_rows(const Array& pictures, std::size_t row_axis);

/// `out` is NHWC or NCHW, with any strides. The options have been checked.
void launch_resize(const Context& context, const ResizeInput& input, const Array& out,
                   const ResizeOptions& options);

} // namespace powertrain::imaging
