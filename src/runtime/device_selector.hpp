#pragma once

#include <span>
#include <string_view>

#include <powertrain/device.hpp>

namespace powertrain::runtime {

/// Orders the devices best first and gives each a selector that picks it.
void rank_devices(std::span<Device> devices);

/// For a selector without an index.
bool matches_selector(const Device& device, std::string_view selector);

/// Applies a selector to ranked devices, or throws the DeviceError that lists them.
const Device& select_device(std::span<const Device> devices, std::string_view selector);

} // namespace powertrain::runtime
