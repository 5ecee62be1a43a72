#pragma once

#include <powertrain/device.hpp>

namespace powertrain::runtime {

/// Whether the device's compiler takes inline PTX and the -cl-nv options.
inline bool targets_ptx(const Device& device) {
    return device.platform == "NVIDIA CUDA";
}

inline bool is_simulator(const Device& device) {
    return device.platform == "Oclgrind";
}

} // namespace powertrain::runtime
