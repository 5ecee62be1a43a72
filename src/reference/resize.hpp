#pragma once

#include <powertrain/host_array.hpp>
#include <powertrain/resize.hpp>

#include "reference/compare.hpp"

namespace powertrain::reference {

HostArray resize(const HostView& image, const ResizeOptions& options);

/// How far a device may differ. Nearest and linear are exact; wide filters sum in float32.
Tolerance resize_tolerance(DType input, const ResizeOptions& options);

} // namespace powertrain::reference
