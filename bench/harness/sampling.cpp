#include "harness/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/stopwatch.hpp"

namespace powertrain::bench {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
    const double position = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     position - static_cast<double>(below));
}

} // namespace

Timing summarise(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    const double median = quantile(values, 0.5);
    return {median, (quantile(values, 0.75) - quantile(values, 0.25)) / median, values.size()};
}

Timing sample(const StopRule& rule, const std::function<double()>& measure) {
    const double warm_up = measure();
    if (warm_up > 2 * rule.limit_ms) {
        return {.median = warm_up, .samples = 1};
    }
    constexpr std::size_t most_samples = 200;
    std::vector<double> times;
    const Stopwatch stopwatch;
    do {
        times.push_back(measure());
    } while (times.size() < most_samples &&
             stopwatch.milliseconds() <
                 (times.size() < rule.enough ? rule.limit_ms : rule.settle_ms));
    return summarise(std::move(times));
}

Contest sample_in_turns(const std::function<double()>& first,
                        const std::function<double()>& second) {
    constexpr std::size_t turns = 7;
    std::vector<double> times;
    std::vector<double> ratios;
    for (std::size_t turn = 0; turn < turns; ++turn) {
        times.push_back(first());
        ratios.push_back(times.back() / second());
    }
    return {summarise(times), summarise(ratios)};
}

} // namespace powertrain::bench
