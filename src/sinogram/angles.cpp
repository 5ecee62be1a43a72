#include "sinogram/angles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace powertrain::sino {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;

/// From one angle to the next, modulo the period.
struct AngleGap {
    std::size_t from;
    std::size_t to;
    double degrees;
};

std::vector<AngleGap> gaps_between(std::span<const double> angles, double period) {
    std::vector<std::pair<double, std::size_t>> folded;
    for (const double angle : angles) {
        folded.emplace_back(angle - period * std::floor(angle / period), folded.size());
    }
    std::sort(folded.begin(), folded.end());
    std::vector<AngleGap> gaps;
    for (std::size_t place = 0; place < folded.size(); ++place) {
        const std::size_t next = (place + 1) % folded.size();
        gaps.push_back({folded[place].second, folded[next].second,
                        folded[next].first - folded[place].first + (next == 0 ? period : 0)});
    }
    return gaps;
}

/// The median, less the gaps between angles that repeat each other, as those of a full turn do.
double usual_gap(const std::vector<AngleGap>& gaps, double period) {
    std::vector<double> widths;
    for (const AngleGap& gap : gaps) {
        if (gap.degrees >= period / static_cast<double>(20 * gaps.size())) {
            widths.push_back(gap.degrees);
        }
    }
    std::sort(widths.begin(), widths.end());
    return widths.empty() ? period
                          : (widths[widths.size() / 2] + widths[(widths.size() - 1) / 2]) / 2;
}

bool is_wedge(const AngleGap& gap, double usual) {
    return gap.degrees > 5 && gap.degrees > 4 * usual;
}

} // namespace

Direction direction_of(double angle) {
    // The rounding of a right angle must not push the edge rows of a slice off the detector.
    const auto snapped = [](double value) { return std::abs(value) < 1e-12 ? 0 : value; };
    const double radians = angle * radians_per_degree;
    return {snapped(std::cos(radians)), snapped(std::sin(radians))};
}

std::vector<double> angle_weights(std::span<const double> angles, double period) {
    const std::vector<AngleGap> gaps = gaps_between(angles, period);
    const double usual = usual_gap(gaps, period);
    std::vector<double> weights(angles.size());
    double covered = period;
    for (const AngleGap& gap : gaps) {
        const double counted = is_wedge(gap, usual) ? usual : gap.degrees;
        weights[gap.from] += counted / 2;
        weights[gap.to] += counted / 2;
        covered -= gap.degrees - counted;
    }
    for (double& weight : weights) {
        weight *= period / covered * radians_per_degree;
    }
    return weights;
}

double missing_wedge(std::span<const double> angles, double period) {
    const std::vector<AngleGap> gaps = gaps_between(angles, period);
    const double usual = usual_gap(gaps, period);
    double widest = 0;
    for (const AngleGap& gap : gaps) {
        widest = is_wedge(gap, usual) ? std::max(widest, gap.degrees) : widest;
    }
    return widest;
}

} // namespace powertrain::sino
