#pragma once

#include <powertrain/raster.hpp>

namespace powertrain::reference {

/// The image is contiguous.
HostArray downsample(const HostView& image, const DownsampleOptions& options = {});

} // namespace powertrain::reference
