#include "reference/wlcss.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/parallel.hpp"

namespace powertrain::reference {
namespace {

using Integers = std::span<const std::int32_t>;

template <class Distance>
std::int32_t fill_matrix(std::size_t rows, std::size_t samples, const wlcss::Parameters set,
                         std::span<std::int32_t> trace, const Distance& distance_at) {
    std::vector<std::int32_t> column(rows, 0);
    for (std::size_t sample = 0; sample < samples; ++sample) {
        std::int32_t diagonal = 0;
        std::int32_t up = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            const std::int32_t left = column[row];
            const std::int32_t distance = distance_at(row, sample);
            up = distance <= set.accepted ? diagonal + set.reward
                                          : std::max({diagonal, left, up}) - set.penalty * distance;
            column[row] = up;
            diagonal = left;
        }
        if (!trace.empty()) {
            trace[sample] = up;
        }
    }
    return column.back();
}

std::int32_t random_integer(Random& random, std::size_t low, std::size_t high) {
    return static_cast<std::int32_t>(random.between(low, high));
}

} // namespace

std::int32_t wlcss_distance(Integers expected, Integers seen, const wlcss::DistanceTable& table) {
    std::int32_t sum = 0;
    for (std::size_t channel = 0; channel < expected.size(); ++channel) {
        sum += table.symbols == 0
                   ? std::abs(seen[channel] - expected[channel])
                   : table.distances[expected[channel] * table.symbols + seen[channel]];
    }
    return sum;
}

std::int32_t wlcss_pair(Integers pattern, Integers stream, std::size_t channels,
                        const wlcss::Parameters& set, const wlcss::DistanceTable& table,
                        std::span<std::int32_t> trace) {
    // The usual case has a loop of its own, so that it is a fair baseline.
    if (channels == 1 && table.symbols == 0) {
        return fill_matrix(pattern.size(), stream.size(), set, trace,
                           [&](std::size_t row, std::size_t sample) {
                               return std::abs(stream[sample] - pattern[row]);
                           });
    }
    return fill_matrix(pattern.size() / channels, stream.size() / channels, set, trace,
                       [&](std::size_t row, std::size_t sample) {
                           return wlcss_distance(pattern.subspan(row * channels, channels),
                                                 stream.subspan(sample * channels, channels),
                                                 table);
                       });
}

HostArray wlcss_score(const wlcss::IntegerSeries& templates, const wlcss::IntegerSeries& streams,
                      std::span<const wlcss::Parameters> sets, const wlcss::DistanceTable& table) {
    HostArray out(DType::i32, {sets.size(), streams.size(), templates.size()});
    const std::span<std::int32_t> scores = out.values<std::int32_t>();
    parallel_for(sets.size() * streams.size(), [&](std::size_t row) {
        for (std::size_t pattern = 0; pattern < templates.size(); ++pattern) {
            scores[row * templates.size() + pattern] =
                wlcss_pair(templates[pattern], streams[row % streams.size()], streams.channels(),
                           sets[row / streams.size()], table);
        }
    });
    return out;
}

HostArray wlcss_trace(const wlcss::IntegerSeries& templates, const wlcss::IntegerSeries& streams,
                      std::span<const wlcss::Parameters> sets, const wlcss::DistanceTable& table) {
    const std::size_t samples = streams.offset(streams.size());
    HostArray out(DType::i32, {sets.size(), templates.size(), samples});
    const std::span<std::int32_t> traces = out.values<std::int32_t>();
    parallel_for(sets.size() * templates.size(), [&](std::size_t row) {
        for (std::size_t stream = 0; stream < streams.size(); ++stream) {
            wlcss_pair(templates[row % templates.size()], streams[stream], streams.channels(),
                       sets[row / templates.size()], table,
                       traces.subspan(row * samples + streams.offset(stream)));
        }
    });
    return out;
}

wlcss::IntegerSeries random_series(Random& random, const RandomSeries& shape) {
    wlcss::IntegerSeries series(shape.channels);
    std::vector<std::int32_t> values;
    for (std::size_t index = 0; index < shape.count; ++index) {
        values.resize(random.between(shape.shortest, shape.longest) * shape.channels);
        for (std::int32_t& value : values) {
            value = random_integer(random, 0, shape.levels - 1);
        }
        series.add(values);
    }
    return series;
}

std::vector<wlcss::Parameters> random_parameters(Random& random, std::size_t count, std::size_t low,
                                                 std::size_t high) {
    std::vector<wlcss::Parameters> sets(count);
    for (wlcss::Parameters& set : sets) {
        set = {random_integer(random, low, high), random_integer(random, low, high),
               random_integer(random, low, high)};
    }
    return sets;
}

wlcss::DistanceTable random_table(Random& random, std::size_t symbols) {
    wlcss::DistanceTable table{symbols, std::vector<std::int32_t>(symbols * symbols)};
    for (std::int32_t& distance : table.distances) {
        distance = random_integer(random, 0, symbols);
    }
    return table;
}

} // namespace powertrain::reference
