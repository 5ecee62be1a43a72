#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string_view>

#include <powertrain/device.hpp>

namespace powertrain::runtime {

/// Throws a DeviceError, or OutOfMemory, that names the status: "cannot <action>: CL_...".
[[noreturn]] void throw_status(cl_int status, std::string_view action);

inline void check(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) [[unlikely]] {
        throw_status(status, action);
    }
}

/// Reads a device's properties, lowered to POWERTRAIN_LIMITS. It sets no selector.
Device describe_device(const cl::Device& handle);

} // namespace powertrain::runtime
