#pragma once

#include <cstddef>
#include <optional>

#include <powertrain/raster.hpp>

// Halving and turning as the jobs on files do them: masked, transparent, nodata and NaN samples
// stay out of every mean and blend. Images are as in raster.hpp, but of any type except f16.
namespace powertrain {

struct MaskedImage {
    Array pixels{};
    /// u8 with one channel, 0 where a pixel is not valid. Empty if there is none; an output has one
    /// if its input does.
    Array mask{};
    /// The input's channel by which the others are weighted.
    std::optional<std::size_t> alpha{};
};

/// Each side of `out` is half the image's, rounded either way, and covers the same extent: on an
/// odd side, pixels count by how much of them a result covers, as in GDAL's `average`. A result is
/// valid if any pixel under it is.
POWERTRAIN_API void overview_into(const Context& context, const MaskedImage& image,
                                  const MaskedImage& out, const DownsampleOptions& options = {});

/// A result is valid where its nearest pixel is.
POWERTRAIN_API void masked_transform_into(const Context& context, const MaskedImage& image,
                                          const MaskedImage& out, const TransformOptions& options);

} // namespace powertrain
