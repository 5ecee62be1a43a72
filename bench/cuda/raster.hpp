#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <powertrain/raster.hpp>

// The original pyramid and rotation of one-channel u8, launched as their authors launched them.
namespace powertrain::cuda {

struct RasterOriginal {
    /// Does the work on the card once and gives its milliseconds.
    std::function<double()> run;
    /// Copies the result, or a pyramid's last level, to the host.
    std::function<void(std::uint8_t*)> download;
};

/// Truncates, and needs even sides at every level. The original has a thread for each input pixel,
/// three in four of them idle; `fair` has one for each output pixel.
RasterOriginal original_pyramid(const std::uint8_t* image, Size size, std::size_t halvings,
                                bool fair);

/// Scatters onto zeros, with a thread for each source pixel. Pixels that collide race.
RasterOriginal original_transform(const std::uint8_t* image, Size size, double angle,
                                  const TransformPlacement& placement);

} // namespace powertrain::cuda
