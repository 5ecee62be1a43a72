#pragma once

#include <cstddef>

#include <powertrain/resize.hpp>

#include "imaging/resize_tables.hpp"

namespace powertrain::imaging {

/// The values of FORMAT in resize_source.cl.
enum class FrameFormat { packed, planes, nv12, i420 };

/// Pictures of one size on the device, in a form that the kernels read.
struct Frame {
    /// NHWC, whatever the order in memory.
    Array samples;
    FrameFormat format = FrameFormat::packed;
    Size size;

    [[nodiscard]] std::size_t channels() const { return samples.extent(3); }
};

/// Copies the pictures only if neither their pixels nor their planes have dense rows.
Frame frame_of(const Context& context, const Array& pictures, const ResizeOptions& options);

/// The part of a frame that is resized as a picture. It may reach above and below the frame, by
/// rows that the result does not need.
struct Crop {
    std::size_t left = 0;
    std::ptrdiff_t top = 0;
    Size size;
};

/// Says where the crop's samples are, from the frame's first.
ResizeSource locate(const Frame& frame, const Crop& crop);

} // namespace powertrain::imaging
