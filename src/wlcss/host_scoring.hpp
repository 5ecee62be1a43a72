#pragma once

#include <powertrain/progress.hpp>
#include <powertrain/wlcss/score.hpp>

namespace powertrain::wlcss {

/// The work of score_into or trace_into on series in host memory.
struct HostScoring {
    const IntegerSeries& templates;
    const IntegerSeries& streams;
    std::span<const Parameters> sets;
    const DistanceTable& table;
    bool trace = false;
    /// As for runtime::memory_budget.
    std::size_t memory = 0;
    Progress progress{};

    [[nodiscard]] Shape shape() const;
};

/// Checks the series and the parameters, then passes them through the driver.
void score_in_pieces(const Context& context, const HostScoring& job, const Writer& out);

} // namespace powertrain::wlcss
