#pragma once

#include <powertrain/host_array.hpp>

namespace powertrain::isochrone {

/// Colours f32 (H, W) as RGBA, from dark blue at the 2nd percentile to yellow at the 98th. NaN is
/// clear. A small raster is enlarged by a whole factor.
HostArray colour_map(const HostView& band);

} // namespace powertrain::isochrone
