#include "sinogram/axis_mirror.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "sinogram/axis_scores.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

constexpr const char* not_finite = "sino axis: the sinogram holds NaN or an infinity";

/// The sums of a row's first 0, 1, 2... values, and of their squares.
std::vector<std::array<double, 2>> running_sums(std::span<const float> row) {
    std::vector<std::array<double, 2>> sums{{0, 0}};
    for (const double value : row) {
        sums.push_back({sums.back()[0] + value, sums.back()[1] + value * value});
    }
    return sums;
}

} // namespace

SmoothRows::SmoothRows(const Array& sinogram, const std::vector<std::size_t>& rows)
    : values(DType::f32, {rows.size(), sinogram.extent(2)}) {
    const std::size_t columns = values.extent(1);
    double spread = 0;
    double noise = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const HostArray taken = sinogram.select(0, 0).select(0, rows[index]).download();
        const auto raw = taken.values<float>();
        require(std::all_of(raw.begin(), raw.end(), [](float v) { return std::isfinite(v); }),
                not_finite);
        const auto smooth = values.select(0, index).values<float>();
        for (std::size_t x = 0; x < columns; ++x) {
            std::array<float, 5> near{};
            for (std::size_t tap = 0; tap < near.size(); ++tap) {
                near[tap] = raw[std::clamp<std::size_t>(x + tap, 2, columns + 1) - 2];
            }
            std::nth_element(near.begin(), near.begin() + 2, near.end());
            smooth[x] = near[2];
        }
        const double mean =
            std::accumulate(smooth.begin(), smooth.end(), 0.0) / static_cast<double>(columns);
        for (std::size_t x = 0; x < columns; ++x) {
            // Dead pixels, which the median takes out, are no noise.
            const double step = smooth[x] - smooth[std::min(x + 1, columns - 1)];
            noise += step * step;
            smooth[x] = static_cast<float>(smooth[x] - mean);
            spread += smooth[x] * smooth[x];
        }
    }
    // Under this median, white noise has a ratio of about 1.6.
    show_a_sample = spread > (columns < 32 ? 0 : 3 * noise);
}

double SmoothRows::distance(std::size_t one, std::size_t other) const {
    const auto first = values.select(0, one).values<float>();
    return std::transform_reduce(first.begin(), first.end(),
                                 values.select(0, other).values<float>().begin(), 0.0, std::plus(),
                                 [](double a, double b) { return (a - b) * (a - b); });
}

MirrorFit::MirrorFit(const Context& context, const HostView& first, const HostView& second)
    : squares_(2 * first.extent(1) - 1), products_(squares_.size()) {
    const std::size_t columns = first.extent(1);
    const HostArray all_products = mirror_products(context, first, second);
    for (std::size_t row = 0; row < first.extent(0); ++row) {
        const auto own = running_sums(first.select(0, row).values<float>());
        const auto opposite = running_sums(second.select(0, row).values<float>());
        const auto products = all_products.select(0, row).values<float>();
        for (std::size_t s = 0; s < squares_.size(); ++s) {
            const std::size_t begin = s - std::min(s, columns - 1);
            const std::size_t end = s + 1 - begin;
            const auto count = static_cast<double>(end - begin);
            const double p = own[end][0] - own[begin][0];
            const double q = opposite[end][0] - opposite[begin][0];
            squares_[s] += own[end][1] - own[begin][1] + opposite[end][1] - opposite[begin][1] -
                           (p * p + q * q) / count;
            products_[s] += products[s] - p * q / count;
        }
    }
}

MirrorFit& MirrorFit::operator+=(const MirrorFit& other) {
    for (std::size_t s = 0; s < squares_.size(); ++s) {
        squares_[s] += other.squares_[s];
        products_[s] += other.products_[s];
    }
    return *this;
}

MirrorFit::Best MirrorFit::best(double centre, double reach, std::size_t shared) const {
    const std::size_t columns = squares_.size() / 2 + 1;
    const auto margin = static_cast<double>(std::min(shared, columns) - 1);
    const auto within = [&](double s) {
        return static_cast<std::size_t>(
            std::clamp(s, margin, static_cast<double>(squares_.size() - 1) - margin));
    };
    const std::size_t first = within(std::floor(2 * (centre - reach)));
    std::vector<double> scores;
    for (std::size_t s = first; s <= within(std::ceil(2 * (centre + reach))); ++s) {
        // Air mirrors air, so a stretch that varies little counts for little.
        const auto count = static_cast<double>(std::min(s + 1, squares_.size() - s));
        const double floor = energy() * count / (1000 * static_cast<double>(columns));
        scores.push_back(energy() > 0 ? 1 - 2 * products_[s] / (squares_[s] + floor) : 1);
    }
    const std::size_t place = best_trial(scores);
    return {(static_cast<double>(first) + refined_trial(scores, place)) / 2, scores[place],
            place == 0 || place + 1 == scores.size()};
}

std::size_t best_trial(std::span<const double> scores) {
    require(std::all_of(scores.begin(), scores.end(), [](double s) { return std::isfinite(s); }),
            not_finite);
    const auto [lowest, highest] = std::minmax_element(scores.begin(), scores.end());
    const double tie = *lowest + 1e-5 * (*highest - *lowest);
    const auto off_centre = [&](std::size_t trial) {
        return std::abs(2.0 * static_cast<double>(trial) + 1 - static_cast<double>(scores.size()));
    };
    auto best = static_cast<std::size_t>(lowest - scores.begin());
    for (std::size_t trial = 1; trial + 1 < scores.size(); ++trial) {
        const bool dip = scores[trial] <= std::min({tie, scores[trial - 1], scores[trial + 1]});
        best = dip && off_centre(trial) < off_centre(best) ? trial : best;
    }
    return best;
}

double refined_trial(std::span<const double> scores, std::size_t best) {
    const auto place = static_cast<double>(best);
    if (best == 0 || best + 1 == scores.size()) {
        return place;
    }
    const double curvature = scores[best - 1] - 2 * scores[best] + scores[best + 1];
    return curvature > 0 ? place + (scores[best - 1] - scores[best + 1]) / (2 * curvature) : place;
}

} // namespace powertrain::sino
