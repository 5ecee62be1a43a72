#pragma once

#include <string>
#include <vector>

#include <powertrain/device.hpp>

namespace powertrain {

/// Why a Context refuses this device, with what to do; "" if it does not. Such devices rank last.
POWERTRAIN_API std::string known_fault(const Device& device);

/// Whether the library's tests have run on this driver. On any other, each family's kernels are
/// checked against their references before their first use, and the verdict is cached.
POWERTRAIN_API bool is_tested_driver(const Device& device);

/// A line for each installed OpenCL driver that does not load or shows no device.
POWERTRAIN_API std::vector<std::string> driver_problems();

} // namespace powertrain
