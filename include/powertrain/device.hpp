#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <powertrain/export.hpp>
#include <powertrain/opencl_handles.hpp>

namespace powertrain {

/// In order of preference.
enum class DeviceKind { discrete_gpu, integrated_gpu, accelerator, cpu };

/// What an OpenCL device is and what it allows.
struct Device {
    cl_device_id id = nullptr;
    DeviceKind kind = DeviceKind::cpu;
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver;
    /// A value of POWERTRAIN_DEVICE that picks this device.
    std::string selector;
    std::size_t compute_units = 0;
    /// Sizes of memory are in bytes.
    std::size_t memory = 0;
    std::size_t max_allocation = 0;
    std::size_t local_memory = 0;
    /// Work-items in a work-group: in all, and along each dimension.
    std::size_t max_group = 0;
    std::array<std::size_t, 3> max_group_extents{};
    /// Kernels reach host memory as fast as the device's own, so streamed work copies nothing.
    bool shares_host_memory = false;
};

/// "discrete GPU", "CPU" and so on.
POWERTRAIN_API std::string_view name_of(DeviceKind kind) noexcept;

/// Every usable device, the best first. Throws DeviceError, with what to install, if there is none.
POWERTRAIN_API std::vector<Device> list_devices();

/// The device that a selector picks. Its terms, joined by ':', are each optional: `cpu`, `gpu` or
/// `accelerator`; part of a vendor, platform or device name in any letter case; and an index among
/// the matches. An empty selector stands for POWERTRAIN_DEVICE, else the best device.
/// No match throws a DeviceError that lists the devices.
POWERTRAIN_API Device find_device(std::string_view selector = {});

} // namespace powertrain
