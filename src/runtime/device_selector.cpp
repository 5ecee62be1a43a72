#include "runtime/device_selector.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include <powertrain/error.hpp>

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
    return names.find(term) != std::string::npos;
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
        return std::tie(a.kind, b.compute_units, b.platform, a.name) <
               std::tie(b.kind, a.compute_units, a.platform, b.name);
    });
    for (auto device = devices.begin(); device != devices.end(); ++device) {
        const std::string_view type = type_word(device->kind);
        const auto index = std::count_if(devices.begin(), device, [&](const Device& better) {
            return type_word(better.kind) == type;
        });
        device->selector = concat(type, ':', index);
    }
}

const Device& select_device(std::span<const Device> devices, std::string_view selector) {
    std::vector<std::string> terms;
    for (const std::string_view term : split(selector, ':')) {
        terms.push_back(lower_case(trim(term)));
    }
    const std::optional<std::size_t> index = as_index(terms.back());
    if (index) {
        terms.pop_back();
    }
    std::size_t to_skip = index.value_or(0);
    for (const Device& device : devices) {
        const auto matches = [&](const std::string& term) { return term_matches(term, device); };
        if (std::all_of(terms.begin(), terms.end(), matches) && to_skip-- == 0) {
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
