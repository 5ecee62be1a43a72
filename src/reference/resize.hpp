#pragma once

#include <span>

#include <powertrain/host_array.hpp>
#include <powertrain/resize.hpp>

#include "reference/compare.hpp"

namespace powertrain::reference {

/// A single picture as the resampling sees it: HWC, with video as RGB and alpha laid on the
/// background.
HostArray decoded_picture(const HostView& picture, const ResizeOptions& options);

/// The whole resampled picture under the rounding of Pillow or torch. Both are HWC u8.
HostArray resample_in_fixed_point(const HostArray& pixels, Size inner,
                                  const ResizeOptions& options);

HostArray resize(const HostView& image, const ResizeOptions& options);

/// A single picture's result at this place in a batch, without the batch's axis.
HostArray resize_placed(const HostView& picture, const Placement& place,
                        const ResizeOptions& options);

/// Without the batch's axis.
HostArray warp(const HostView& frame, const Warp& map, const ResizeOptions& options, Border border);

/// How far a device may differ. Only filters that sum in float32 are not exact.
Tolerance resize_tolerance(DType input, const ResizeOptions& options);

} // namespace powertrain::reference
