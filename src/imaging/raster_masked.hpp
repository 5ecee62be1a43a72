#pragma once

#include <cstddef>

#include <powertrain/masked_raster.hpp>

#include "imaging/transform_plan.hpp"

// masked_raster.hpp's operations, a part at a time. Each takes the plain kernels where those give
// the same result.
namespace powertrain::imaging {

/// The step from one level to the next.
struct Halving {
    Size from;
    Size to;
    /// `to` covers the extent of `from`. Otherwise the last block of an odd side is cut short.
    bool stretches = false;

    /// What a part of `to` needs.
    [[nodiscard]] Window source_of(const Window& part) const;
};

/// An image, and which window of a larger one it is.
struct ImagePart {
    MaskedImage image;
    Window window;
};

/// That part of `held`.
ImagePart part_of(const ImagePart& held, const Window& window);

/// `held` has at least the source of `out`. Without `skips_nan`, a NaN spreads unless it is nodata.
void halve_masked_part(const Context& context, const Halving& halving, const ImagePart& held,
                       const ImagePart& out, const DownsampleOptions& options, bool skips_nan);

void transform_masked_part(const Context& context, const TransformPlan& plan, const ImagePart& held,
                           const ImagePart& out, bool skips_nan);

} // namespace powertrain::imaging
