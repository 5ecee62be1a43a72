#pragma once

#include <powertrain/device.hpp>

namespace powertrain::runtime {

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

/// 90 for an NVIDIA card of compute capability 9.0; 0 for any other device.
unsigned ptx_capability(const Device& device);

/// Whether the device may drive a display, whose system resets it after seconds in one launch.
bool has_watchdog(const Device& device);

/// Whether the device's compiler takes inline PTX and the -cl-nv options.
inline bool targets_ptx(const Device& device) {
    return device.platform == "NVIDIA CUDA";
}

inline bool is_simulator(const Device& device) {
    return device.platform == "Oclgrind";
}

} // namespace powertrain::runtime
