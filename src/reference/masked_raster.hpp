#pragma once

#include <optional>

#include <powertrain/masked_raster.hpp>

namespace powertrain::reference {

/// As MaskedImage, but (H, W, C) and (H, W) in contiguous host memory.
struct MaskedPicture {
    HostArray pixels{};
    HostArray mask{};
    std::optional<std::size_t> alpha{};
};

/// The results are f64: not rounded, and not moved off nodata.
MaskedPicture overview(const MaskedPicture& image, Size size, const DownsampleOptions& options);
/// For Sampling::linear.
MaskedPicture masked_transform(const MaskedPicture& image, const TransformOptions& options);

/// Throws unless `got` is `want`, a result of the above, as far as its type and weights of f32
/// allow. `spread` is how far the image's values lie apart.
void require_blended(const MaskedPicture& got, const MaskedPicture& want, double spread);

} // namespace powertrain::reference
