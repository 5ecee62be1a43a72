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

/// The sums of a row's first 0, 1, 2... values, of their squares, and of each times its column.
std::vector<std::array<double, 3>> running_sums(std::span<const float> row) {
    std::vector<std::array<double, 3>> sums(row.size() + 1);
    for (std::size_t x = 0; x < row.size(); ++x) {
        const double value = row[x];
        sums[x + 1] = {sums[x][0] + value, sums[x][1] + value * value,
                       sums[x][2] + value * static_cast<double>(x)};
    }
    return sums;
}

/// From each column's noise. Noise under `negligible` is never held against one.
std::vector<double> trust_by_noise(const std::vector<double>& noise, double negligible) {
    std::vector<double> local;
    for (std::size_t x = 0; x < noise.size(); ++x) {
        const std::size_t begin = x - std::min<std::size_t>(x, 4);
        const auto around = std::span(noise).subspan(begin, std::min(x + 5, noise.size()) - begin);
        local.push_back(std::accumulate(around.begin(), around.end(), 0.0) /
                        static_cast<double>(around.size()));
    }
    std::vector<double> sorted = local;
    std::sort(sorted.begin(), sorted.end());
    const double most = std::max(3 * sorted[sorted.size() / 2], negligible);
    for (double& value : local) {
        value = value > most ? most * most / (value * value) : 1;
    }
    return local;
}

} // namespace

SmoothRows::SmoothRows(const Array& sinogram, const std::vector<std::size_t>& rows)
    : values(DType::f32, {rows.size(), sinogram.extent(2)}) {
    const std::size_t columns = values.extent(1);
    double spread = 0;
    double noise = 0;
    std::vector<double> removed(columns);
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
            removed[x] += std::abs(raw[x] - smooth[x]) / static_cast<double>(rows.size());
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
    trust = trust_by_noise(removed, 0.05 * std::sqrt(spread / static_cast<double>(values.size())));
}

double SmoothRows::distance(std::size_t one, std::size_t other) const {
    const auto first = values.select(0, one).values<float>();
    return std::transform_reduce(first.begin(), first.end(),
                                 values.select(0, other).values<float>().begin(), 0.0, std::plus(),
                                 [](double a, double b) { return (a - b) * (a - b); });
}

MirrorFit::MirrorFit(const Context& context, const HostView& first, const HostView& second)
    : MirrorFit(first, second, mirror_products(context, first, second), false) {}

MirrorFit::MirrorFit(const HostView& first, const HostView& second, const HostView& all_products,
                     bool level)
    : squares_(2 * first.extent(1) - 1), products_(squares_.size()) {
    const std::size_t columns = first.extent(1);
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
            const double squares = own[end][1] - own[begin][1] + opposite[end][1] -
                                   opposite[begin][1] - (p * p + q * q) / count;
            squares_[s] += squares;
            products_[s] += products[s] - p * q / count;
            energy_ += s + 1 == columns ? squares : 0;
            if (level && count > 1) {
                const double middle = static_cast<double>(s) / 2;
                const double p_rise = own[end][2] - own[begin][2] - middle * p;
                const double q_rise = opposite[end][2] - opposite[begin][2] - middle * q;
                const double spread = count * (count * count - 1) / 12;
                squares_[s] -= (p_rise * p_rise + q_rise * q_rise) / spread;
                products_[s] += p_rise * q_rise / spread;
            }
        }
    }
}

MirrorFit& MirrorFit::operator+=(const MirrorFit& other) {
    for (std::size_t s = 0; s < squares_.size(); ++s) {
        squares_[s] += other.squares_[s];
        products_[s] += other.products_[s];
    }
    energy_ += other.energy_;
    return *this;
}

double MirrorFit::shared_columns(std::size_t s) const {
    return static_cast<double>(std::min(s + 1, squares_.size() - s));
}

double MirrorFit::correlation(std::size_t s, double floor) const {
    const double usual = energy() * shared_columns(s) / shared_columns(squares_.size() / 2);
    return energy() > 0 ? 2 * products_[s] / (squares_[s] + floor * usual) : 0;
}

MirrorFit::Best MirrorFit::best(double centre, double reach, std::size_t shared) const {
    const auto [first, last] = trials_within(squares_.size() / 2 + 1, centre, reach, shared);
    std::vector<double> scores;
    for (std::size_t s = first; s <= last; ++s) {
        scores.push_back(1 - correlation(s, 0.001));
    }
    const std::size_t place = best_trial(scores);
    return {(static_cast<double>(first) + refined_trial(scores, place)) / 2, scores[place],
            place == 0 || place + 1 == scores.size()};
}

std::array<std::size_t, 2> trials_within(std::size_t columns, double centre, double reach,
                                         std::size_t shared) {
    const auto margin = static_cast<double>(std::min(shared, columns) - 1);
    const auto within = [&](double s) {
        return static_cast<std::size_t>(
            std::clamp(s, margin, static_cast<double>(2 * columns - 2) - margin));
    };
    return {within(std::floor(2 * (centre - reach))), within(std::ceil(2 * (centre + reach)))};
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
