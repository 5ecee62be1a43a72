#pragma once

#include <functional>

#include <powertrain/context.hpp>

namespace powertrain::runtime {

/// A Context whose queue stamps each command with the device's clock.
Context profiling_context(const Device& device, const ContextOptions& options = {});

struct DeviceTime {
    /// From the start of the first command to the end of the last, by the device's clock.
    double milliseconds;
    std::size_t commands;
};

/// Times the launches and transfers that `work` enqueues. Needs a profiling Context.
DeviceTime time_on_device(const Context& context, const std::function<void()>& work);

} // namespace powertrain::runtime
