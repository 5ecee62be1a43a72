#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <powertrain/context.hpp>

namespace powertrain::runtime {

/// A Context whose queue stamps each command with the device's clock.
Context profiling_context(const Device& device, const ContextOptions& options = {});

struct DeviceTime {
    /// From the start of the first command to the end of the last, by the device's clock.
    double milliseconds;
    std::size_t commands;
    /// Milliseconds in all launches of each kernel, by its name.
    std::map<std::string, double> kernels;
};

/// Times the launches and transfers that `work` enqueues. Needs a profiling Context.
DeviceTime time_on_device(const Context& context, const std::function<void()>& work);

/// Calls `work` so many times in a row. Gives the milliseconds that each call took on the host,
/// less those inside the driver's launches.
std::vector<double> host_overheads(const Context& context, const std::function<void()>& work,
                                   std::size_t calls);

} // namespace powertrain::runtime
