#pragma once

#include <functional>

#include <powertrain/host_array.hpp>
#include <powertrain/resize.hpp>

// Other libraries' shortest chains for linear resizing of NHWC RGB u8 frames to f32, with an
// optional letterbox, scale and channels first. All resample in 8 bits, which is their fast path.
// Each sets up, and returns a function that does the work once and gives its milliseconds.
namespace powertrain::bench {

/// Frames are spread over the host's cores.
std::function<double()> opencv_resize(const HostArray& frames, const ResizeOptions& options);

/// OpenCV's own kernels on the Context's device, with the data already there.
std::function<double()> opencv_opencl_resize(const Context& context, const HostArray& frames,
                                             const ResizeOptions& options);

std::function<double()> npp_resize(const HostArray& frames, const ResizeOptions& options);

} // namespace powertrain::bench
