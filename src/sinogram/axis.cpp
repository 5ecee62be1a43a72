#include <powertrain/sinogram/axis.hpp>

#include <algorithm>
#include <cmath>
#include <span>

#include "sinogram/axis_scores.hpp"
#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

/// The fewest columns that the two halves of a full turn have in common.
constexpr std::size_t least_overlap = 16;

/// Where the lowest score is. Among dips that differ by no more than rounding, as a symmetric
/// sample gives, the most central one wins.
std::size_t best_trial(std::span<const double> scores) {
    require(std::all_of(scores.begin(), scores.end(), [](double s) { return std::isfinite(s); }),
            "sino axis: the sinogram holds NaN or an infinity");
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

void warn_if_doubtful(const Context& context, std::span<const double> scores, std::size_t best,
                      double first_axis) {
    if (std::adjacent_find(scores.begin(), scores.end(), std::not_equal_to()) == scores.end()) {
        context.warn("sino axis: the sinogram shows nothing to find the axis by");
    } else if (best == 0 || best + 1 == scores.size()) {
        context.warn(concat("sino axis: the best axis is at an end of the range searched, ",
                            first_axis, " to ",
                            first_axis + static_cast<double>(scores.size() - 1) / 2,
                            ", so the true one may lie outside it"));
    }
}

double half_turn_axis(const Context& context, const Array& sinogram, double search) {
    const int middle = as_int(sinogram.extent(2)) - 1;
    // Nearer to an edge so little is mirrored that any sinogram would fit.
    const auto reach = static_cast<int>(std::min(2 * search, 0.8 * middle));
    const std::vector<double> coarse =
        seam_scores(context, blurred(context, sinogram, 3, 1), middle - reach, middle + reach, 1);
    const std::size_t best = best_trial(coarse);
    warn_if_doubtful(context, coarse, best, (middle - reach) / 2.0);

    const int centre = middle - reach + as_int(best);
    const int around = std::min({12, centre, 2 * middle - centre});
    const std::vector<double> fine =
        seam_scores(context, blurred(context, sinogram, 0, 2), centre - around, centre + around, 2);
    return (centre - around) / 2.0 + static_cast<double>(best_trial(fine)) / 4;
}

double full_turn_axis(const Context& context, const Array& sinogram) {
    const std::size_t angles = sinogram.extent(1);
    const std::size_t rows = angles / 2;
    require(sinogram.extent(2) > least_overlap, "sino axis: a full turn needs at least ",
            least_overlap + 1, " columns, got ", sinogram.extent(2));
    Array opposite = sinogram.slice(1, rows, 2 * rows);
    if (angles % 2 == 1) {
        // The opposite of each row lies half-way between two.
        const Array both = context.empty(DType::f32, {2, rows, sinogram.extent(2)});
        copy_rows(context, opposite, both.slice(0, 0, 1));
        copy_rows(context, sinogram.slice(1, rows + 1, angles), both.slice(0, 1, 2));
        opposite = context.empty(DType::f32, opposite.shape());
        mean_rows(context, both, opposite);
    }
    const std::vector<double> all =
        overlap_scores(context, blurred(context, sinogram.slice(1, 0, rows), 2, 2),
                       blurred(context, opposite, 2, 2));
    constexpr std::size_t first = least_overlap - 1;
    const auto scores = std::span(all).subspan(first, all.size() - 2 * first);
    const std::size_t best = best_trial(scores);
    warn_if_doubtful(context, scores, best, first / 2.0);

    auto twice_axis = static_cast<double>(first + best);
    if (best > 0 && best + 1 < scores.size()) {
        const double curvature = scores[best - 1] - 2 * scores[best] + scores[best + 1];
        twice_axis += curvature > 0 ? (scores[best - 1] - scores[best + 1]) / (2 * curvature) : 0;
    }
    return twice_axis / 2;
}

} // namespace

double find_axis(const Context& context, const Array& sinogram, const AxisOptions& options) {
    const auto [slices, angles, columns] = sinogram_extents("sino axis", sinogram.shape());
    require_f32("sino axis", "the input", sinogram);
    require(angles >= 4 && columns >= 4, "sino axis: needs at least 4 angles and 4 columns, got ",
            angles, " and ", columns);
    require_within("sino axis", "angles", angles, max_extent);
    require_within("sino axis", "columns", columns, max_extent / 2);
    require(options.search >= 0.5, "sino axis: the search must reach at least 0.5 columns, not ",
            options.search);
    const Array middle =
        input_stack(context, sinogram.rank() == 3 ? sinogram.select(0, slices / 2) : sinogram);
    return options.full_turn ? full_turn_axis(context, middle)
                             : half_turn_axis(context, middle, options.search);
}

} // namespace powertrain::sino
