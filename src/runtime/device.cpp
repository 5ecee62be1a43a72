#include <powertrain/device.hpp>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <utility>

#include <powertrain/drivers.hpp>
#include <powertrain/error.hpp>

#include "runtime/device_selector.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/limits.hpp"
#include "runtime/opencl.hpp"
#include "runtime/pocl.hpp"
#include "support/input_file.hpp"
#include "support/job_files.hpp"
#include "support/os/process.hpp"
#include "support/os/signals.hpp"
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
    // On Windows the loader comes with a driver, so the wheel binds to it on the first call.
    if (os::on_windows && os::load_library("OpenCL.dll").handle == nullptr) {
        return {};
    }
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

struct Discovery {
    std::vector<cl::Device> usable;
    std::vector<std::string> platforms_without;
};

Discovery discover() {
    // Some drivers start up on these calls, and not safely from two threads at once.
    static std::mutex discovery;
    const std::lock_guard lock(discovery);
    const os::HostHandlersKept handlers;
    std::optional<runtime::PoclSettings> pocl_settings;
    if (static bool started = false; !std::exchange(started, true)) {
        pocl_settings.emplace();
    }
    // One broken driver must not hide the others, so failures here only leave their lists empty.
    Discovery found;
    std::vector<cl::Device>& usable = found.usable;
    for (const cl::Platform& platform : list_platforms()) {
        std::vector<cl::Device> handles;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
        if (handles.empty()) {
            found.platforms_without.emplace_back(trim(platform.getInfo<CL_PLATFORM_NAME>()));
        }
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
    return found;
}

/// The libraries that the loader is told of, of which it drops without a word those that fail.
std::vector<std::string> registered_drivers() {
    std::vector<std::string> libraries;
    const std::string listed = environment_variable("OCL_ICD_FILENAMES");
    for (const std::string_view library : split(listed, os::list_separator)) {
        libraries.emplace_back(library);
    }
    const std::string chosen = environment_variable("OCL_ICD_VENDORS");
    const UnnotedReads unnoted;
    std::error_code ignored;
    // Windows lists them in its registry.
    for (const auto& entry : std::filesystem::directory_iterator(
             chosen.empty() && !os::on_windows ? "/etc/OpenCL/vendors" : chosen, ignored)) {
        if (entry.path().string().ends_with(".icd") && entry.is_regular_file(ignored)) {
            try {
                libraries.emplace_back(trim(read_file(entry.path(), 4096)));
            } catch (const FileError&) {
                libraries.push_back(entry.path().string()); // Loading it fails, and says why.
            }
        }
    }
    std::erase(libraries, "");
    return libraries;
}

[[noreturn]] void throw_with_driver_problems(std::string message) {
    for (const std::string& problem : driver_problems()) {
        message += "\n  " + problem;
    }
    throw DeviceError(message, CL_DEVICE_NOT_FOUND);
}

/// AMD's drivers name a card by its architecture, and keep the name on its box elsewhere.
std::string full_name(const cl::Device& handle) {
    const std::string name(trim(property<CL_DEVICE_NAME>(handle)));
    std::string board;
    if (property<CL_DEVICE_EXTENSIONS>(handle).find("cl_amd_device_attribute_query") !=
        std::string::npos) {
        handle.getInfo(CL_DEVICE_BOARD_NAME_AMD, &board);
    }
    return trim(board).empty() ? name : concat(trim(board), " (", name, ')');
}

} // namespace

unsigned runtime::ptx_capability(const Device& device) {
    cl_uint major = 0;
    cl_uint minor = 0;
    if (targets_ptx(device) && device.id != nullptr) {
        const cl::Device handle(device.id, true);
        check(handle.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major), "describe the card");
        check(handle.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &minor), "describe the card");
    }
    return 10 * major + minor;
}

bool runtime::has_watchdog(const Device& device) {
    cl_bool limited = device.kind == DeviceKind::cpu ? CL_FALSE : CL_TRUE;
    if (targets_ptx(device)) { // No other driver tells.
        cl::Device(device.id, true).getInfo(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, &limited);
    }
    return limited == CL_TRUE;
}

std::vector<std::string> driver_problems() {
    std::vector<std::string> problems;
    for (const std::string& platform : discover().platforms_without) {
        problems.push_back(concat("the driver '", platform, "' shows no device",
                                  platform == runtime::pocl_platform
                                      ? ": set POCL_CACHE_DIR to a cache folder that it can write"
                                      : ""));
    }
    for (const std::string& library : registered_drivers()) {
        if (const std::string failure = os::load_library(library).failure; !failure.empty()) {
            problems.push_back(concat("the driver ", library, " does not load: ", failure));
        }
    }
    return problems;
}

Device runtime::describe_device(const cl::Device& handle) {
    const Limits limits = limits_from_environment();
    const cl::Platform platform(property<CL_DEVICE_PLATFORM>(handle));
    Device device;
    device.id = handle();
    device.kind = kind_of(handle);
    device.name = full_name(handle);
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
    for (const cl::Device& handle : discover().usable) {
        devices.push_back(runtime::describe_device(handle));
    }
    if (devices.empty()) {
        throw_with_driver_problems(
            "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to "
            "run on the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)");
    }
    runtime::rank_devices(devices);
    return devices;
}

Device find_device(std::string_view selector) {
    const std::string from_environment = environment_variable("POWERTRAIN_DEVICE");
    const std::vector<Device> devices = list_devices();
    try {
        return runtime::select_device(devices, selector.empty() ? from_environment : selector);
    } catch (const DeviceError& unmatched) {
        throw_with_driver_problems(unmatched.what());
    }
}

} // namespace powertrain
