#pragma once

#include <cstddef>
#include <vector>

#include <powertrain/wlcss/series.hpp>

// Takes a list of series a block at a time.
namespace powertrain::wlcss {

struct SeriesBlock {
    std::size_t first;
    std::size_t count;
};

/// Runs of neighbours within both limits. A series that is over a limit alone is a block alone.
inline std::vector<SeriesBlock> blocks_of(const IntegerSeries& series, std::size_t most_samples,
                                          std::size_t most_series) {
    std::vector<SeriesBlock> blocks;
    for (std::size_t index = 0; index < series.size(); ++index) {
        if (blocks.empty() || blocks.back().count >= most_series ||
            series.offset(index + 1) - series.offset(blocks.back().first) > most_samples) {
            blocks.push_back({index, 0});
        }
        ++blocks.back().count;
    }
    return blocks;
}

inline IntegerSeries part_of(const IntegerSeries& series, std::size_t first, std::size_t count) {
    IntegerSeries part(series.channels());
    for (std::size_t index = first; index < first + count; ++index) {
        part.add(series[index]);
    }
    return part;
}

} // namespace powertrain::wlcss
