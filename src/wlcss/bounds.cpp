#include "wlcss/bounds.hpp"

#include <algorithm>
#include <limits>

#include "support/arithmetic.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::wlcss {

namespace {

std::int64_t largest_distance(const SeriesSummary& templates, const SeriesSummary& streams,
                              const DistanceTable& table) {
    check_table(table);
    const auto channels = static_cast<std::int64_t>(streams.channels);
    if (table.symbols == 0) {
        return channels * std::max(std::int64_t{templates.highest} - streams.lowest,
                                   std::int64_t{streams.highest} - templates.lowest);
    }
    const std::int32_t lowest = std::min(templates.lowest, streams.lowest);
    const std::int32_t stray = lowest < 0 ? lowest : std::max(templates.highest, streams.highest);
    require(static_cast<std::size_t>(stray) < table.symbols, "wlcss: the series hold the symbol ",
            stray, ", but the distance table has only 0 to ", table.symbols - 1);
    return channels * *std::max_element(table.distances.begin(), table.distances.end());
}

} // namespace

SeriesSummary summary_of(const IntegerSeries& series) {
    require(!series.empty(), "wlcss: there are no series");
    SeriesSummary summary{series.channels(), 0, series[0][0], series[0][0]};
    for (std::size_t index = 0; index < series.size(); ++index) {
        summary.longest = std::max(summary.longest, series.length(index));
    }
    constexpr std::size_t step = std::size_t{1} << 18U;
    const std::span<const std::int32_t> values = series.values();
    std::vector<std::pair<std::int32_t, std::int32_t>> ranges(ceil_div(values.size(), step));
    parallel_for(ranges.size(), [&](std::size_t part) {
        std::int32_t lowest = values[0];
        std::int32_t highest = values[0];
        for (std::size_t at = part * step; at < std::min(values.size(), (part + 1) * step); ++at) {
            lowest = std::min(lowest, values[at]);
            highest = std::max(highest, values[at]);
        }
        ranges[part] = {lowest, highest};
    });
    for (const auto& [lowest, highest] : ranges) {
        summary.lowest = std::min(summary.lowest, lowest);
        summary.highest = std::max(summary.highest, highest);
    }
    return summary;
}

void check_table(const DistanceTable& table) {
    require(table.symbols <= max_symbols, "wlcss: the distance table has ", table.symbols,
            " symbols; the limit is ", max_symbols);
    require(table.distances.size() == table.symbols * table.symbols, "wlcss: a distance table for ",
            table.symbols, " symbols needs ", table.symbols * table.symbols, " distances, got ",
            table.distances.size());
    for (const std::int32_t distance : table.distances) {
        require(distance >= 0, "wlcss: the distance table holds the negative distance ", distance);
    }
}

std::int64_t checked_bound(const SeriesSummary& templates, const SeriesSummary& streams,
                           std::span<const Parameters> sets, const DistanceTable& table) {
    constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
    require(!sets.empty() && sets.size() <= limit, "wlcss: expected 1 to ", limit,
            " parameter sets, got ", sets.size());
    require(templates.channels == streams.channels, "wlcss: the templates have ",
            templates.channels, " channels and the streams ", streams.channels);
    require(templates.longest <= max_template_length, "wlcss: a template has ", templates.longest,
            " samples; the limit is ", max_template_length);
    const std::int64_t distance = largest_distance(templates, streams, table);
    require(distance <= limit, "wlcss: distances reach ", distance,
            ", which would overflow int32; quantise the samples to fewer levels");
    Parameters most{0, 0, 0};
    for (const Parameters& set : sets) {
        require((set.reward | set.penalty | set.accepted) >= 0,
                "wlcss: parameters cannot be negative, got ", set.reward, ',', set.penalty, ',',
                set.accepted);
        most.reward = std::max(most.reward, set.reward);
        most.penalty = std::max(most.penalty, set.penalty);
    }
    const auto rows = static_cast<std::int64_t>(templates.longest);
    require(most.reward <= limit / rows, "wlcss: scores could overflow int32: a template of ", rows,
            " samples times a reward of ", most.reward, " is more than ", limit);
    const std::int64_t loss = most.penalty * distance;
    require(loss <= limit / rows, "wlcss: scores could overflow int32: a template of ", rows,
            " samples times a penalty of ", most.penalty, " times a distance of ", distance,
            " is more than ", limit);
    return std::max({rows * most.reward, rows * loss, distance});
}

} // namespace powertrain::wlcss
