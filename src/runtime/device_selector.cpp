#include "runtime/device_selector.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include <powertrain/drivers.hpp>
#include <powertrain/error.hpp>

#include "runtime/driver_quirks.hpp"
#include "support/text.hpp"

namespace powertrain::runtime {
namespace {

std::string_view type_word(DeviceKind kind) {
    switch (kind) {
    case DeviceKind::cpu: return "cpu";
    case DeviceKind::accelerator: return "accelerator";
    default: return "gpu";
    }
}

bool term_matches(const std::string& term, const Device& device) {
    if (term == "cpu" || term == "gpu" || term == "accelerator") {
        return term == type_word(device.kind);
    }
    std::string names = lower_case(concat(device.vendor, '\n', device.platform, '\n', device.name));
    // The names that people use, where the driver spells them out.
    names += names.find("portable computing language") == std::string::npos ? "" : "\npocl";
    names += names.find("advanced micro devices") == std::string::npos ? "" : "\namd";
    names += targets_ptx(device) ? concat("\nsm_", ptx_capability(device)) : "";
    return names.find(term) != std::string::npos;
}

/// Drivers count different things as a compute unit: NVIDIA's a multiprocessor, ROCm on RDNA a pair
/// of the units that Mesa counts singly, and Intel's one vector engine.
std::size_t float_lanes(const Device& device) {
    if (device.kind == DeviceKind::cpu) {
        return device.compute_units;
    }
    const bool pairs = term_matches("gfx1", device) && device.platform != "rusticl";
    const std::size_t per_unit = term_matches("nvidia", device) || pairs ? 128
                                 : term_matches("intel", device)         ? 8
                                                                         : 64;
    return device.compute_units * per_unit;
}

/// A last term of one or two digits is the index; a longer number, such as 4090, is part of a name.
std::optional<std::size_t> as_index(const std::string& term) {
    const bool is_index = !term.empty() && term.size() <= 2 &&
                          term.find_first_not_of("0123456789") == std::string::npos;
    return is_index ? std::optional(std::stoul(term)) : std::nullopt;
}

} // namespace

void rank_devices(std::span<Device> devices) {
    // Platform and name break ties because loaders list platforms in no fixed order.
    std::stable_sort(devices.begin(), devices.end(), [](const Device& a, const Device& b) {
        return std::tuple(a.kind, float_lanes(b), a.platform == "rusticl", b.platform, a.name) <
               std::tuple(b.kind, float_lanes(a), b.platform == "rusticl", a.platform, b.name);
    });
    std::stable_partition(devices.begin(), devices.end(),
                          [](const Device& device) { return known_fault(device).empty(); });
    for (auto device = devices.begin(); device != devices.end(); ++device) {
        const std::string_view type = type_word(device->kind);
        const auto index = std::count_if(devices.begin(), device, [&](const Device& better) {
            return type_word(better.kind) == type;
        });
        device->selector = concat(type, ':', index);
    }
}

bool matches_selector(const Device& device, std::string_view selector) {
    const std::vector<std::string_view> terms = split(selector, ':');
    return std::all_of(terms.begin(), terms.end(), [&](std::string_view term) {
        return term_matches(lower_case(trim(term)), device);
    });
}

const Device& select_device(std::span<const Device> devices, std::string_view selector) {
    const std::string_view last = split(selector, ':').back();
    const std::optional<std::size_t> index = as_index(std::string(trim(last)));
    const std::string_view terms = selector.substr(0, selector.size() - (index ? last.size() : 0));
    std::size_t to_skip = index.value_or(0);
    for (const Device& device : devices) {
        if (matches_selector(device, terms) && to_skip-- == 0) {
            return device;
        }
    }
    std::string message = concat("no OpenCL device matches '", selector, "'. The devices are:");
    for (const Device& device : devices) {
        message += concat("\n  POWERTRAIN_DEVICE=", device.selector, "  ", device.name, " (",
                          device.platform, ')');
    }
    throw DeviceError(message, /*CL_DEVICE_NOT_FOUND*/ -1);
}

} // namespace powertrain::runtime
