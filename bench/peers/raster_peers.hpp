#pragma once

#include <cstddef>
#include <functional>

#include <powertrain/raster.hpp>

// Other libraries' pyramid and linear turn of one (H, W) u8 image, into outputs made beforehand.
// Each sets up, checks its result, and returns a function that does the work once and gives its
// milliseconds.
namespace powertrain::bench {

/// With a `device`, OpenCV runs its own OpenCL kernels there; otherwise it uses the host's cores.
std::function<double()> opencv_pyramid(const HostArray& image, std::size_t halvings,
                                       const Device* device);
std::function<double()> opencv_transform(const HostArray& image, double angle,
                                         const Device* device);

std::function<double()> npp_pyramid(const HostArray& image, std::size_t halvings);
std::function<double()> npp_transform(const HostArray& image, double angle);

/// From the source to the automatic canvas, as two rows of three.
std::array<double, 6> forward_matrix(const HostArray& image, double angle);

/// Throw unless a peer did the same job, allowing for its coarser arithmetic.
void check_peer_pyramid(const HostArray& image, const HostView& first_level);
void check_peer_transform(const HostArray& image, double angle, const HostView& turned);

} // namespace powertrain::bench
