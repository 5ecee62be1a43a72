#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace powertrain::bench {

struct Timing {
    double median = 0;
    /// The distance between the quartiles, as a share of the median.
    double spread = 0;
    std::size_t samples = 0;
};

/// Of at least one value.
Timing summarise(std::vector<double> values);

/// Sampling stops at `enough` samples once `settle_ms` have passed, and after `limit_ms` at any
/// count.
struct StopRule {
    std::size_t enough;
    double settle_ms;
    double limit_ms;
};

/// Repeats `measure`, which gives milliseconds, after one run to warm up. Work that takes over
/// twice the limit runs only that once.
Timing sample(const StopRule& rule, const std::function<double()>& measure);

struct Contest {
    Timing first;
    /// The first's time over the second's.
    Timing ratio;
};

/// Takes seven turns at each, so that a machine whose speed drifts treats both alike.
Contest sample_in_turns(const std::function<double()>& first,
                        const std::function<double()>& second);

} // namespace powertrain::bench
