#pragma once

#include <cstddef>
#include <span>

#include "imaging/resize_frame.hpp"
#include "imaging/resize_geometry.hpp"
#include "imaging/resize_stream.hpp"

namespace powertrain::imaging {

/// One picture of a batch: a box in a frame, or all of one.
struct Cut {
    std::size_t frame;
    Crop crop;
};

/// Takes a batch that has been checked through the driver, some cuts at a time.
void resize_cuts(const Context& context, std::span<const Reader> frames, std::span<const Cut> cuts,
                 const BatchGeometry& geometry, const Writer& out, const ResizeOptions& options,
                 const ResizeLimits& limits);

} // namespace powertrain::imaging
