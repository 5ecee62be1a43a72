#pragma once

#include <cstddef>

#include <powertrain/raster.hpp>

namespace powertrain::reference {

/// In double, but for scatter. The image is contiguous.
HostArray transform(const HostView& image, const TransformOptions& options);

/// Only `rows` rows of the result, from row `top` on.
HostArray transform_rows(const HostView& image, const TransformOptions& options, std::size_t top,
                         std::size_t rows);

/// Throws unless `got` agrees with `want`, a result of the above, as far as a sampling can: f32
/// weights move an integer by 1 at a tie, and `nearest` may fall either side of one.
void require_transformed(const HostView& got, const HostView& want,
                         const TransformOptions& options);

} // namespace powertrain::reference
