#include "workloads/workload.hpp"

#include <algorithm>

#include "support/require.hpp"
#include "support/stopwatch.hpp"

namespace powertrain::bench {

std::vector<Workload> workloads_of(const std::vector<reference::Case>& cases,
                                   const std::vector<Yardstick>& yardsticks) {
    std::vector<Workload> workloads;
    std::size_t used = 0;
    for (const reference::Case& operation : cases) {
        for (const reference::Variant& variant : operation.to_time) {
            const auto found =
                std::find_if(yardsticks.begin(), yardsticks.end(),
                             [&](const Yardstick& other) { return other.variant == variant.name; });
            const Yardstick yardstick = found == yardsticks.end() ? Yardstick{} : *found;
            used += found == yardsticks.end() ? 0 : 1;
            const auto make = [=](const Setting& setting) {
                Job job{variant.make(setting)};
                job.baselines =
                    yardstick.baselines ? yardstick.baselines(setting, job) : job.baselines;
                return job;
            };
            workloads.push_back({variant.name, make, yardstick.gpu_target, yardstick.cpu_target,
                                 variant.neighbour, yardstick.clock});
        }
    }
    require(used == yardsticks.size(), "a yardstick names no variant");
    return workloads;
}

double host_milliseconds(const std::function<void()>& work) {
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
}

} // namespace powertrain::bench
