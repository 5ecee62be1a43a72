#include <powertrain/device.hpp>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include <powertrain/error.hpp>

#include "runtime/device_selector.hpp"
#include "runtime/limits.hpp"
#include "runtime/opencl.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

template <cl_uint Name, class Handle> auto property(const Handle& handle) {
    cl_int status = CL_SUCCESS;
    auto value = handle.template getInfo<Name>(&status);
    runtime::check(status, "read a device's properties");
    return value;
}

DeviceKind kind_of(const cl::Device& handle) {
    const cl_device_type type = property<CL_DEVICE_TYPE>(handle);
    if ((type & CL_DEVICE_TYPE_CPU) != 0) {
        return DeviceKind::cpu;
    }
    if ((type & CL_DEVICE_TYPE_GPU) == 0) {
        return DeviceKind::accelerator;
    }
    // OpenCL 2.0 deprecated this query, so a driver that refuses it counts as discrete.
    cl_bool shares_memory = CL_FALSE;
    handle.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_memory);
    return shares_memory == CL_TRUE ? DeviceKind::integrated_gpu : DeviceKind::discrete_gpu;
}

std::vector<cl::Platform> list_platforms() {
    // Khronos's loader cuts this variable at its first colon, in place, so that child processes
    // would see only one driver. It is put back as it was.
    char* const driver_files = std::getenv("OCL_ICD_FILENAMES");
    const std::string whole = driver_files == nullptr ? "" : driver_files;
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    if (driver_files != nullptr && whole != driver_files) {
        whole.copy(driver_files, whole.size());
    }
    return platforms;
}

std::vector<cl::Device> usable_handles() {
    // Some drivers start up on these calls, and not safely from two threads at once.
    static std::mutex discovery;
    const std::lock_guard lock(discovery);
    // One broken driver must not hide the others, so failures here only leave their lists empty.
    std::vector<cl::Device> usable;
    for (const cl::Platform& platform : list_platforms()) {
        std::vector<cl::Device> handles;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
        for (const cl::Device& handle : handles) {
            cl_bool available = CL_FALSE;
            cl_bool compiles = CL_FALSE;
            handle.getInfo(CL_DEVICE_AVAILABLE, &available);
            handle.getInfo(CL_DEVICE_COMPILER_AVAILABLE, &compiles);
            const bool listed_twice = std::any_of(usable.begin(), usable.end(),
                                                  [&](auto& other) { return other() == handle(); });
            if (available == CL_TRUE && compiles == CL_TRUE && !listed_twice) {
                usable.push_back(handle);
            }
        }
    }
    return usable;
}

} // namespace

Device runtime::describe_device(const cl::Device& handle) {
    const Limits limits = limits_from_environment();
    const cl::Platform platform(property<CL_DEVICE_PLATFORM>(handle));
    Device device;
    device.id = handle();
    device.kind = kind_of(handle);
    device.name = trim(property<CL_DEVICE_NAME>(handle));
    device.vendor = trim(property<CL_DEVICE_VENDOR>(handle));
    device.platform = trim(property<CL_PLATFORM_NAME>(platform));
    device.driver = trim(property<CL_DRIVER_VERSION>(handle));
    device.compute_units = property<CL_DEVICE_MAX_COMPUTE_UNITS>(handle);
    device.memory =
        std::min<std::size_t>(property<CL_DEVICE_GLOBAL_MEM_SIZE>(handle), limits.memory);
    device.max_allocation = std::min<std::size_t>(
        {property<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(handle), device.memory, limits.allocation});
    device.local_memory =
        std::min<std::size_t>(property<CL_DEVICE_LOCAL_MEM_SIZE>(handle), limits.local);
    device.max_group = std::min(property<CL_DEVICE_MAX_WORK_GROUP_SIZE>(handle), limits.group);
    std::vector<std::size_t> extents = property<CL_DEVICE_MAX_WORK_ITEM_SIZES>(handle);
    extents.resize(3, 1);
    for (std::size_t dimension = 0; dimension < 3; ++dimension) {
        device.max_group_extents[dimension] = std::min(extents[dimension], device.max_group);
    }
    device.shares_host_memory = limits.bus != 1 && (device.kind == DeviceKind::cpu ||
                                                    device.kind == DeviceKind::integrated_gpu);
    return device;
}

std::string_view name_of(DeviceKind kind) noexcept {
    constexpr std::array names{"discrete GPU", "integrated GPU", "accelerator", "CPU"};
    return names[static_cast<std::size_t>(kind)];
}

std::vector<Device> list_devices() {
    std::vector<Device> devices;
    for (const cl::Device& handle : usable_handles()) {
        devices.push_back(runtime::describe_device(handle));
    }
    if (devices.empty()) {
        throw DeviceError(
            "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to "
            "run on the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
            CL_DEVICE_NOT_FOUND);
    }
    runtime::rank_devices(devices);
    return devices;
}

Device find_device(std::string_view selector) {
    const std::string from_environment = environment_variable("POWERTRAIN_DEVICE");
    return runtime::select_device(list_devices(), selector.empty() ? from_environment : selector);
}

} // namespace powertrain
