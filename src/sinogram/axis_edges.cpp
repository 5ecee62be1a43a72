#include "sinogram/axis_edges.hpp"

#include <algorithm>
#include <cmath>

#include "sinogram/axis_mirror.hpp"
#include "sinogram/axis_scores.hpp"

namespace powertrain::sino {
namespace {

/// White noise reaches about half of this height.
constexpr double beyond_chance = 20;
/// An axis with so much less evidence is a twentieth as likely.
constexpr double much_less_likely = 3;

/// At each column, the mean of the `width` columns on its right less that of those on its left.
/// It leaves alone the columns that lack either.
void find_edges(std::span<const float> row, std::span<const double> trust, std::size_t width,
                double sign, std::span<float> edges) {
    std::vector<double> sums{0, 0};
    double value = 0;
    for (std::size_t x = 1; x < row.size(); ++x) {
        value += (row[x] - row[x - 1]) * std::min(trust[x], trust[x - 1]);
        sums.push_back(sums.back() + value);
    }
    for (std::size_t x = width; x + width < row.size(); ++x) {
        const double step = sums[x + width + 1] - sums[x + 1] - sums[x] + sums[x - width];
        edges[x] = static_cast<float>(sign * step / static_cast<double>(width));
    }
}

/// (widths * R, N)
HostArray edges_of_rows(const HostView& rows, std::span<const double> trust,
                        const std::vector<std::size_t>& widths, double sign) {
    const std::size_t count = rows.extent(0);
    HostArray edges = HostArray::zeros(DType::f32, {widths.size() * count, rows.extent(1)});
    for (std::size_t index = 0; index < edges.extent(0); ++index) {
        find_edges(rows.select(0, index % count).values<float>(), trust, widths[index / count],
                   sign, edges.select(0, index).values<float>());
    }
    return edges;
}

} // namespace

EdgeEvidence::EdgeEvidence(const Context& context, const HostView& first, const HostView& second,
                           std::span<const double> trust)
    : evidence_(2 * first.extent(1) - 1) {
    const std::size_t pairs = first.extent(0);
    const std::size_t columns = first.extent(1);
    std::vector<std::size_t> widths;
    for (std::size_t width = 2; 8 * width <= columns; width *= 2) {
        widths.push_back(width);
    }
    if (widths.empty()) {
        return;
    }
    // In a mirror, a rising edge falls.
    const HostArray own = edges_of_rows(first, trust, widths, 1);
    const HostArray opposite = edges_of_rows(second, trust, widths, -1);
    const HostArray products = mirror_products(context, own, opposite);
    // Pairs of one sinogram share the detector's faults, so they count for less than their number.
    const double weight = std::sqrt(static_cast<double>(pairs));
    for (std::size_t band = 0; band < widths.size(); ++band) {
        const std::size_t width = widths[band];
        const auto part = [&](const HostArray& all, std::size_t margin) {
            return all.slice(0, band * pairs, (band + 1) * pairs)
                .slice(1, margin, all.extent(1) - margin);
        };
        // A wide cylinder gives edges that rise in a line, which mirrors itself about any axis.
        const MirrorFit fit(part(own, width), part(opposite, width), part(products, 2 * width),
                            true);
        for (std::size_t s = 0; s + 4 * width < evidence_.size(); ++s) {
            const double match = std::clamp(fit.correlation(s, 0.01), 0.0, 0.999);
            const double samples = fit.shared_columns(s) / static_cast<double>(width + 1) - 2;
            evidence_[s + 2 * width] -=
                weight * std::max(samples, 0.0) / 2 * std::log(1 - match * match);
        }
    }
}

EdgeEvidence& EdgeEvidence::operator+=(const EdgeEvidence& other) {
    std::transform(evidence_.begin(), evidence_.end(), other.evidence_.begin(), evidence_.begin(),
                   std::plus());
    return *this;
}

EdgeEvidence::Peak EdgeEvidence::peak(double centre, double reach, std::size_t shared) const {
    const auto [first, last] = trials_within(evidence_.size() / 2 + 1, centre, reach, shared);
    std::vector<double> scores;
    for (std::size_t s = first; s <= last; ++s) {
        scores.push_back(-evidence_[s]);
    }
    const std::size_t best = best_trial(scores);
    std::vector<double> sorted = scores;
    std::sort(sorted.begin(), sorted.end());
    const double height = sorted[sorted.size() / 2] - scores[best];
    // The trials [begin, end) around the best, all within `drop` of it.
    const auto hill = [&](double drop) {
        std::size_t begin = best;
        std::size_t end = best + 1;
        for (; begin > 0 && scores[begin - 1] < scores[best] + drop; --begin) {
        }
        for (; end < scores.size() && scores[end] < scores[best] + drop; ++end) {
        }
        return std::pair{begin, end};
    };
    bool clear = height >= beyond_chance && best > 0 && best + 1 < scores.size();
    const auto [foot, other_foot] = hill(2 * height / 3);
    for (std::size_t trial = 0; trial < scores.size(); ++trial) {
        const bool apart = trial < foot || trial >= other_foot;
        clear = clear && !(apart && scores[trial] < scores[best] + height / 2);
    }
    const auto [begin, end] = hill(much_less_likely);
    // Any two parts of one smooth curve match somewhat, so the top of a broad hill says little.
    const auto breadth = static_cast<double>(other_foot - foot) / 2;
    const double share = clear && breadth <= 16 ? 0 : 0.5;
    return {(static_cast<double>(first) + refined_trial(scores, best)) / 2, height,
            std::max(static_cast<double>(end - begin) / 4, breadth / 24),
            std::max(much_less_likely, share * height), clear};
}

double EdgeEvidence::near(double axis) const {
    const auto last = static_cast<double>(evidence_.size() - 1);
    const auto at = [&](double s) {
        return evidence_.begin() + static_cast<std::ptrdiff_t>(std::clamp(s, 0.0, last));
    };
    return *std::max_element(at(std::floor(2 * axis)), at(std::ceil(2 * axis)) + 1);
}

bool EdgeEvidence::allows(double axis, const Peak& peak) const {
    return std::abs(axis - peak.axis) <= std::max(peak.doubt, 0.5) ||
           near(axis) >= near(peak.axis) - peak.slack;
}

} // namespace powertrain::sino
