#pragma once

#include <powertrain/resize.hpp>

#include "reference/cases/case.hpp"

// How the resize cases make their input, run and check.
namespace powertrain::reference {

/// Random frames, and what to make of them.
struct ResizeWork {
    Size source;
    ResizeOptions options;
    std::size_t channels = 3;
    DType dtype = DType::u8;
    /// A quick run takes an eighth of a batch of 8 or more.
    std::size_t count = 1;
    /// Samples are from 0 to this, so that nodata is common; 0 gives the type's whole range.
    double highest = 0;
};

MakeTrial resize_of(const ResizeWork& work);

/// From pinned memory to a tensor on the device, so that what must move is the upload.
MakeTrial resize_from_pinned(const ResizeWork& work);

/// Each picture is a crop of its frame, with a size of its own. Half of them are upright.
MakeTrial mixed_batch_of(const ResizeWork& work);

/// Boxes with sides of up to `largest`, which are new in each run unless they `repeat`.
MakeTrial boxes_of(const ResizeWork& work, std::size_t boxes, Size largest, bool repeat = false);

/// Turns, scalings and slight perspectives of one frame.
MakeTrial warps_of(const ResizeWork& work, std::size_t maps, Border border);

} // namespace powertrain::reference
