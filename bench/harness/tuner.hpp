#pragma once

#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace powertrain::bench {

/// Searches the tuning rows of these workloads, one row at a time, and saves the winners. A value
/// wins only if its output is right and it is faster by more than the noise.
void tune(const Setting& setting, const std::vector<Workload>& workloads);

/// Checks and times every combination of `trials` ("row=1,2,4"), which need not be in the table.
/// Nothing is saved.
void try_combinations(const Setting& setting, const std::vector<Workload>& workloads,
                      const std::vector<std::string>& trials);

} // namespace powertrain::bench
