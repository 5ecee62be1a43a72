#include "workloads/workload.hpp"

#include <algorithm>

#include "support/stopwatch.hpp"

namespace powertrain::bench {

std::size_t Setting::fit(std::size_t wanted, std::size_t bytes_in_all,
                         std::size_t bytes_in_largest) const {
    const Device& device = context.device();
    // The rest is for the baselines' copies, and on a shared memory for the host's too.
    const std::size_t usable =
        device.memory / (device.kind == DeviceKind::discrete_gpu ? 2 : 3) / jobs;
    const std::size_t most =
        std::min(usable / std::max<std::size_t>(bytes_in_all, 1),
                 device.max_allocation / std::max<std::size_t>(bytes_in_largest, 1));
    return std::max<std::size_t>(std::min(wanted, most), 1);
}

double host_milliseconds(const std::function<void()>& work) {
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
}

} // namespace powertrain::bench
