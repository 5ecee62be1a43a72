#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/sinogram.hpp"
#include "reference/sinogram_rows.hpp"

namespace powertrain::reference {
namespace {

using namespace sino_rows;

/// A sinogram as a list of its columns.
using ColumnList = std::vector<Row>;

Row running_median(const Row& line, std::size_t size) {
    const int count = static_cast<int>(line.size());
    const int before = static_cast<int>(size / 2);
    const auto value_at = [&](int x) { return line[mirror_index(x, count)]; };
    Row sorted;
    const auto insert = [&](double value) {
        sorted.insert(std::lower_bound(sorted.begin(), sorted.end(), value), value);
    };
    const int after = static_cast<int>(size) - 1 - before;
    for (int x = -before; x < after; ++x) {
        insert(value_at(x));
    }
    Row medians(line.size());
    for (int x = 0; x < count; ++x) {
        insert(value_at(x + after));
        medians[x] = sorted[before];
        sorted.erase(std::lower_bound(sorted.begin(), sorted.end() - 1, value_at(x - before)));
    }
    return medians;
}

/// The median across the sorted columns, back at the angles that its ranks came from.
ColumnList smoothed_by_rank(const ColumnList& columns, std::size_t size) {
    const std::size_t angles = columns[0].size();
    std::vector<std::vector<std::size_t>> orders;
    for (const Row& column : columns) {
        std::vector<std::size_t>& order = orders.emplace_back(angles);
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](std::size_t a, std::size_t b) { return column[a] < column[b]; });
    }
    ColumnList smoothed = columns;
    Row line(columns.size());
    for (std::size_t rank = 0; rank < angles; ++rank) {
        for (std::size_t x = 0; x < columns.size(); ++x) {
            line[x] = columns[x][orders[x][rank]];
        }
        const Row medians = running_median(line, size);
        for (std::size_t x = 0; x < columns.size(); ++x) {
            smoothed[x][orders[x][rank]] = medians[x];
        }
    }
    return smoothed;
}

std::vector<bool> odd_columns(const Row& ratios, double snr) {
    Row sorted = ratios;
    std::sort(sorted.begin(), sorted.end());
    const std::size_t first = sorted.size() / 4;
    const std::size_t end = std::max(sorted.size() - first - 1, first + 1);
    const double mean_rank = static_cast<double>(first + end - 1) / 2;
    double mean = 0;
    double covariance = 0;
    double variance = 0;
    for (std::size_t rank = first; rank < end; ++rank) {
        mean += sorted[rank] / static_cast<double>(end - first);
        covariance += sorted[rank] * (static_cast<double>(rank) - mean_rank);
        variance += std::pow(static_cast<double>(rank) - mean_rank, 2);
    }
    const double slope = variance > 0 ? covariance / variance : 0;
    const double low = mean - slope * mean_rank;
    const double high = low + slope * static_cast<double>(sorted.size() - 1);
    const double spread = snr * std::max(high - low, 1e-5);
    std::vector<bool> odd(ratios.size());
    for (std::size_t x = 0; x < ratios.size(); ++x) {
        if ((sorted.back() >= high + spread && ratios[x] > high + spread / 2) ||
            (sorted.front() <= low - spread && ratios[x] <= low - spread / 2)) {
            odd[x > 0 ? x - 1 : 0] = odd[x] = odd[std::min(x + 1, odd.size() - 1)] = true;
        }
    }
    return odd;
}

double fluctuation_of(const Row& column) {
    const int angles = static_cast<int>(column.size());
    double total = 0;
    for (int angle = 0; angle < angles; ++angle) {
        double excess = 0;
        for (int other = angle - 5; other < angle + 5; ++other) {
            excess += column[angle] - column[mirror_index(other, angles)];
        }
        total += std::abs(excess) / 10;
    }
    return total;
}

void bridge_dead_columns(ColumnList& columns, const sino::StripeOptions& options) {
    Row ratios(columns.size());
    std::transform(columns.begin(), columns.end(), ratios.begin(), fluctuation_of);
    const Row usual = running_median(ratios, options.large);
    for (std::size_t x = 0; x < columns.size(); ++x) {
        ratios[x] = usual[x] == 0 ? 1 : ratios[x] / usual[x];
    }
    const std::vector<bool> odd = odd_columns(ratios, options.snr);
    std::vector<std::size_t> sound;
    for (std::size_t x = 0; x < columns.size(); ++x) {
        if (!odd[x] || x < 2 || x + 2 >= columns.size()) {
            sound.push_back(x);
        }
    }
    for (std::size_t gap = 1;
         gap < sound.size() && columns.size() - sound.size() < columns.size() / 3; ++gap) {
        const std::size_t left = sound[gap - 1];
        const std::size_t right = sound[gap];
        for (std::size_t x = left + 1; x < right; ++x) {
            const double share = static_cast<double>(x - left) / static_cast<double>(right - left);
            std::transform(columns[left].begin(), columns[left].end(), columns[right].begin(),
                           columns[x].begin(),
                           [&](double a, double b) { return a + share * (b - a); });
        }
    }
}

void level_wide_stripes(ColumnList& columns, const sino::StripeOptions& options) {
    const ColumnList smoothed = smoothed_by_rank(columns, options.large);
    // Medians of sorted columns are themselves in order.
    const auto inner_sum = [](Row column) {
        std::sort(column.begin(), column.end());
        const auto trimmed = static_cast<std::ptrdiff_t>(column.size() / 20);
        return std::accumulate(column.begin() + trimmed, column.end() - trimmed, 0.0);
    };
    Row ratios;
    for (std::size_t x = 0; x < columns.size(); ++x) {
        const double usual = inner_sum(smoothed[x]);
        ratios.push_back(usual == 0 ? 1 : inner_sum(columns[x]) / usual);
    }
    const std::vector<bool> odd = odd_columns(ratios, options.snr);
    for (std::size_t x = 0; x < columns.size(); ++x) {
        for (std::size_t angle = 0; angle < columns[x].size(); ++angle) {
            columns[x][angle] = odd[x] ? smoothed[x][angle] : columns[x][angle] / ratios[x];
        }
    }
}

} // namespace

HostArray sino_remove_stripes(const HostView& stack, std::size_t size,
                              const sino::StripeOptions& options) {
    const bool all = options.method == sino::StripeMethod::all;
    const std::size_t width = stack.extent(2);
    HostArray out(DType::f32, stack.shape());
    for (std::size_t slice = 0; slice < stack.extent(0); ++slice) {
        const auto in = stack.select(0, slice).values<float>();
        ColumnList columns(width, Row(stack.extent(1)));
        for (std::size_t index = 0; index < in.size(); ++index) {
            columns[index % width][index / width] = all ? std::exp(-double{in[index]}) : in[index];
        }
        if (all) {
            bridge_dead_columns(columns, options);
            level_wide_stripes(columns, options);
        }
        columns = smoothed_by_rank(columns, size);
        const auto result = out.select(0, slice).values<float>();
        for (std::size_t index = 0; index < in.size(); ++index) {
            const double value = columns[index % width][index / width];
            result[index] = static_cast<float>(all ? -std::log(value) : value);
        }
    }
    return out;
}

} // namespace powertrain::reference
