#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <powertrain/wlcss/score.hpp>

namespace powertrain::wlcss {

/// All that the range of scores depends on.
struct SeriesSummary {
    std::size_t channels = 1;
    std::size_t longest = 0;
    std::int32_t lowest = 0;
    std::int32_t highest = 0;
};

SeriesSummary summary_of(const IntegerSeries& series);

/// Refuses a table that is not square or has a negative distance.
void check_table(const DistanceTable& table);

/// A bound on the size of every distance and every cell. Refuses series that do not go together,
/// negative parameters, and a job that could leave i32.
std::int64_t checked_bound(const SeriesSummary& templates, const SeriesSummary& streams,
                           std::span<const Parameters> sets, const DistanceTable& table);

} // namespace powertrain::wlcss
