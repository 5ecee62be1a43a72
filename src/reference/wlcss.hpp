#pragma once

#include <cstdint>
#include <span>

#include <powertrain/wlcss/score.hpp>

#include "reference/random.hpp"

namespace powertrain::reference {

/// The distance between two samples.
std::int32_t wlcss_distance(std::span<const std::int32_t> expected,
                            std::span<const std::int32_t> seen, const wlcss::DistanceTable& table);

/// One template against one stream. `trace` is empty or has room for every sample.
std::int32_t wlcss_pair(std::span<const std::int32_t> pattern, std::span<const std::int32_t> stream,
                        std::size_t channels, const wlcss::Parameters& set,
                        const wlcss::DistanceTable& table, std::span<std::int32_t> trace = {});

/// As wlcss::score and wlcss::trace, on all the host's cores.
HostArray wlcss_score(const wlcss::IntegerSeries& templates, const wlcss::IntegerSeries& streams,
                      std::span<const wlcss::Parameters> sets,
                      const wlcss::DistanceTable& table = {});
HostArray wlcss_trace(const wlcss::IntegerSeries& templates, const wlcss::IntegerSeries& streams,
                      std::span<const wlcss::Parameters> sets,
                      const wlcss::DistanceTable& table = {});

struct RandomSeries {
    std::size_t count = 1;
    std::size_t shortest = 1;
    std::size_t longest = shortest;
    std::size_t channels = 1;
    std::size_t levels = 64;
};

wlcss::IntegerSeries random_series(Random& random, const RandomSeries& shape);

/// Each parameter from `low` to `high`.
std::vector<wlcss::Parameters> random_parameters(Random& random, std::size_t count, std::size_t low,
                                                 std::size_t high);

/// Not symmetric, so that a transposed look-up shows.
wlcss::DistanceTable random_table(Random& random, std::size_t symbols);

} // namespace powertrain::reference
