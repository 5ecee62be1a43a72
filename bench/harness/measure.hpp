#pragma once

#include <span>

#include "harness/report.hpp"

namespace powertrain::bench {

/// Runs the job once from a reset state and throws unless its output is right. Returns that run's
/// wall-clock milliseconds.
double run_checked(const Setting& setting, const Job& job);

/// Warm runs by the device's clock.
Timing time_job(const Setting& setting, const Job& job);

/// The median of a few, for one turn of sample_in_turns.
double time_briefly(const Setting& setting, const Job& job);

/// A failure is a note in the result, which then has no time.
Result measure(const Setting& setting, const Workload& workload, bool with_baselines);

/// Measures each of `workloads` that is an awkward case of `neighbour`, beside it.
void measure_awkward(Setting setting, const Workload& neighbour,
                     std::span<const Workload> workloads,
                     const std::function<void(Result)>& report);

} // namespace powertrain::bench
