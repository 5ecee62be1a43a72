#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "sinogram/axis_mirror.hpp"
#include "sinogram/axis_scores.hpp"
#include "sinogram/axis_search.hpp"
#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

/// The fewest columns that opposite projections have in common.
constexpr std::size_t least_overlap = 16;
/// Opposite projections with a higher score have too little in common to be believed.
constexpr double worst_score = 0.5;
/// How many pairs of rows stand for a whole sinogram.
constexpr std::size_t sampled_pairs = 8;

[[noreturn]] void refuse_axis(const char* reason) {
    refuse("sino axis: ", reason, "; give it with --axis, after a look at `sino axis --sheet`");
}

/// Evenly spread rows of the first half, then those half of the rows later.
SmoothRows sampled_halves(const Array& sinogram, std::size_t angles) {
    std::vector<std::size_t> rows(2 * sampled_pairs);
    for (std::size_t pair = 0; pair < sampled_pairs; ++pair) {
        rows[pair] = pair * (angles / 2) / sampled_pairs;
        rows[sampled_pairs + pair] = rows[pair] + angles / 2;
    }
    return {sinogram, rows};
}

MirrorFit fit_of_halves(const Context& context, const SmoothRows& halves) {
    return {context, halves.values.slice(0, 0, sampled_pairs),
            halves.values.slice(0, sampled_pairs, 2 * sampled_pairs)};
}

/// What is kept of a probe that shows a sample.
struct Look {
    std::size_t row;
    /// How much it changes with the angle.
    double variation;
    MirrorFit opposite;
    /// For a half turn that does not close: the same for rows twice as far from opposite.
    std::optional<MirrorFit> further;
};

class AxisSearch {
public:
    AxisSearch(const Context& context, Probe probe, const AxisOptions& options,
               std::size_t steps_short)
        : context_(context), probe_(probe), options_(options), steps_short_(steps_short) {}

    void look_at(std::size_t row) {
        const Array sinogram = probe_(row);
        angles_ = sinogram.extent(1) - (options_.endpoint ? 1 : 0);
        columns_ = sinogram.extent(2);
        require(angles_ >= 4 && columns_ >= 4,
                "sino axis: needs at least 4 angles and 4 columns, got ", angles_, " and ",
                columns_);
        require(!options_.full_turn || columns_ > least_overlap,
                "sino axis: a full turn needs at least ", least_overlap + 1, " columns, got ",
                columns_);
        require_within("sino axis", "angles", angles_, max_extent);
        require_within("sino axis", "columns", columns_, max_extent / 2);
        const SmoothRows halves = sampled_halves(sinogram, angles_);
        double variation = 0;
        for (std::size_t pair = 0; pair < sampled_pairs; ++pair) {
            variation += halves.distance(pair, pair + sampled_pairs / 2) +
                         halves.distance(pair, pair + sampled_pairs);
        }
        if (!halves.show_a_sample) {
            return;
        }
        if (options_.full_turn) {
            looks_.push_back({row, variation, fit_of_halves(context_, halves), std::nullopt});
            return;
        }
        const SmoothRows ends(sinogram,
                              {0, std::min(steps_short_, angles_ / 2), sinogram.extent(1) - 1});
        const auto fit_of = [&](std::size_t first) {
            return MirrorFit(context_, ends.values.slice(0, first, first + 1),
                             ends.values.slice(0, 2, 3));
        };
        looks_.push_back({row, variation, fit_of(0),
                          options_.endpoint ? std::nullopt : std::optional(fit_of(1))});
    }

    FoundAxis conclude(std::size_t middle_probe, std::size_t slices) {
        if (looks_.empty() && options_.full_turn) {
            return {of_full_turn(middle_probe)}; // All its rows may show what noise hides in a few.
        }
        if (looks_.empty()) {
            refuse_axis("the sinograms show nothing to find the axis by");
        }
        const double axis = options_.full_turn ? of_full_turn(most_varied().row) : of_half_turn();
        return with_tilt(axis, slices);
    }

private:
    [[nodiscard]] const Look& most_varied() const {
        return *std::max_element(looks_.begin(), looks_.end(), [](auto& one, auto& other) {
            return one.variation < other.variation;
        });
    }

    [[nodiscard]] MirrorFit::Best coarse(const Look& look, double centre, double reach) const {
        const std::size_t shared =
            options_.full_turn ? least_overlap
                               : std::min(std::max(least_overlap, columns_ / 10), columns_ / 2);
        MirrorFit::Best best = look.opposite.best(centre, reach, shared);
        if (look.further) {
            // A sample off the axis moves in the angle that the last row is short of 180°.
            const double most = static_cast<double>(columns_ * steps_short_) * std::numbers::pi /
                                static_cast<double>(2 * angles_);
            const MirrorFit::Best further = look.further->best(best.axis, most + 1, shared);
            const double shift = best.axis - further.axis;
            best.axis += !further.at_an_end && std::abs(shift) > 0.2 ? shift : 0;
        }
        return best;
    }

    /// Moves the axis by a column at most, and only to a dip of the finer score.
    [[nodiscard]] double fine(std::size_t row, double axis) const {
        const int last = 2 * as_int(columns_ - 1);
        const int low = std::clamp(static_cast<int>(std::floor(2 * axis)) - 2, 0, last);
        const int high = std::clamp(static_cast<int>(std::ceil(2 * axis)) + 2, low, last);
        const std::vector<double> scores = seam_scores(
            context_, blurred(context_, probe_(row).slice(1, 0, angles_), 0, 2), low, high, 2);
        const std::size_t best = best_trial(scores);
        const double finer = low / 2.0 + static_cast<double>(best) / 4;
        return best > 0 && best + 1 < scores.size() && std::abs(finer - axis) <= 1 ? finer : axis;
    }

    double of_half_turn() {
        const double middle = static_cast<double>(columns_ - 1) / 2;
        // Rows outside the beam vary more than any sample does.
        std::erase_if(looks_, [&](const Look& look) {
            return coarse(look, middle, options_.search).score > worst_score;
        });
        constexpr const char* unlike = "the first and the last projection are not mirror images";
        if (looks_.empty()) {
            refuse_axis(unlike);
        }
        Look all = looks_.front();
        for (const Look& look : std::span(looks_).subspan(1)) {
            all.opposite += look.opposite;
            if (all.further && look.further) {
                *all.further += *look.further;
            }
        }
        const MirrorFit::Best best = coarse(all, middle, options_.search);
        if (best.score > worst_score || best.at_an_end) {
            refuse_axis(best.score > worst_score
                            ? unlike
                            : "the best axis is at an end of the range searched");
        }
        return fine(most_varied().row, best.axis);
    }

    [[nodiscard]] double of_full_turn(std::size_t row) const {
        const Array sinogram = probe_(row);
        const std::size_t rows = angles_ / 2;
        Array opposite = sinogram.slice(1, rows, 2 * rows);
        if (angles_ % 2 == 1) {
            // The opposite of each row lies half-way between two.
            const Array both = context_.empty(DType::f32, {2, rows, columns_});
            copy_rows(context_, opposite, both.slice(0, 0, 1));
            copy_rows(context_, sinogram.slice(1, rows + 1, angles_), both.slice(0, 1, 2));
            opposite = context_.empty(DType::f32, opposite.shape());
            mean_rows(context_, both, opposite);
        }
        const std::vector<double> all =
            overlap_scores(context_, blurred(context_, sinogram.slice(1, 0, rows), 2, 2),
                           blurred(context_, opposite, 2, 2));
        constexpr std::size_t first = least_overlap - 1;
        const auto scores = std::span(all).subspan(first, all.size() - 2 * first);
        const std::size_t best = best_trial(scores);
        if (scores[best] > worst_score || best == 0 || best + 1 == scores.size()) {
            refuse_axis(scores[best] > worst_score
                            ? "the halves of the turn are not mirror images"
                            : "the halves of the turn seem to share under 16 columns");
        }
        return (static_cast<double>(first) + refined_trial(scores, best)) / 2;
    }

    /// (row, axis) for the probes that are clear enough to be judged alone.
    [[nodiscard]] std::vector<std::array<double, 2>> own_axes(double axis, bool finely) const {
        double strongest = 0;
        for (const Look& look : looks_) {
            strongest = std::max(strongest, look.opposite.energy());
        }
        std::vector<std::array<double, 2>> axes;
        for (const Look& look : looks_) {
            const MirrorFit::Best own = coarse(look, axis, 8 + static_cast<double>(columns_) / 20);
            if (own.score < worst_score / 2 && !own.at_an_end &&
                look.opposite.energy() > strongest / 20) {
                axes.push_back({static_cast<double>(look.row), finely && !options_.full_turn
                                                                   ? fine(look.row, own.axis)
                                                                   : own.axis});
            }
        }
        return axes;
    }

    [[nodiscard]] FoundAxis with_tilt(double axis, std::size_t slices) const {
        const auto spread = [](const std::vector<std::array<double, 2>>& axes) {
            const auto [low, high] = std::minmax_element(
                axes.begin(), axes.end(), [](auto one, auto other) { return one[1] < other[1]; });
            return axes.empty() ? 0 : (*high)[1] - (*low)[1];
        };
        if (spread(own_axes(axis, false)) <= 1) {
            return {axis};
        }
        const std::vector<std::array<double, 2>> axes = own_axes(axis, true);
        if (spread(axes) <= 1) {
            return {axis};
        }
        std::array<double, 2> mean{};
        for (const auto& [row, own] : axes) {
            mean = {mean[0] + row / static_cast<double>(axes.size()),
                    mean[1] + own / static_cast<double>(axes.size())};
        }
        double along = 0;
        double across = 0;
        for (const auto& [row, own] : axes) {
            along += (row - mean[0]) * (row - mean[0]);
            across += (row - mean[0]) * (own - mean[1]);
        }
        const auto at = [&](double row) { return mean[1] + across / along * (row - mean[0]); };
        const bool straight =
            axes.size() >= 3 &&
            std::all_of(axes.begin(), axes.end(),
                        [&](auto probe) { return std::abs(at(probe[0]) - probe[1]) <= 0.5; }) &&
            std::abs(at(axes.back()[0]) - at(axes.front()[0])) > 1;
        const auto last = static_cast<double>(slices - 1);
        if (straight) {
            context_.warn(concat("sino axis: the axis is tilted, from ", fixed(at(0), 2),
                                 " at the first row to ", fixed(at(last), 2), " at the last"));
            return {at(last / 2), std::array{at(0), at(last)}};
        }
        context_.warn(concat("sino axis: the slices disagree on the axis by ",
                             fixed(spread(axes), 1),
                             " columns; if it is tilted, give it as --axis FIRST:LAST"));
        return {axis};
    }

    const Context& context_;
    Probe probe_;
    const AxisOptions& options_;
    std::size_t steps_short_;
    std::size_t angles_ = 0;
    std::size_t columns_ = 0;
    std::vector<Look> looks_;
};

} // namespace

std::vector<std::size_t> probe_rows(std::size_t slices) {
    std::vector<std::size_t> rows(9);
    for (std::size_t probe = 0; probe < rows.size(); ++probe) {
        rows[probe] = (2 * probe + 1) * slices / 18;
    }
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    return rows;
}

FoundAxis search_axis(const Context& context, const std::vector<std::size_t>& rows,
                      std::size_t slices, Probe probe, const AxisOptions& options,
                      std::size_t steps_short) {
    require(options.search >= 0.5, "sino axis: --search must reach at least 0.5 columns, not ",
            options.search);
    AxisSearch search(context, probe, options, steps_short);
    for (const std::size_t row : rows) {
        search.look_at(row);
    }
    return search.conclude(rows[rows.size() / 2], slices);
}

Arc arc_of(const Context& context, const Array& sinogram) {
    const std::size_t angles = sinogram.extent(1);
    const std::size_t columns = sinogram.extent(2);
    if (angles < 2 * sampled_pairs || columns < 2 * least_overlap) {
        return Arc::half_turn;
    }
    enum { first, second, third, middle, before_last, last };
    const SmoothRows rows(sinogram, {0, 1, 2, angles / 2, angles - 2, angles - 1});
    if (!rows.show_a_sample) {
        return Arc::unknown;
    }
    if (rows.distance(first, last) >= 0.1 * rows.distance(first, middle)) {
        return Arc::half_turn;
    }
    // A symmetric sample ends a half turn as it began too, but its halves are no mirror images.
    const SmoothRows halves = sampled_halves(sinogram, angles);
    const MirrorFit fit = fit_of_halves(context, halves);
    double unmirrored = 0;
    for (std::size_t pair = 0; pair < sampled_pairs; ++pair) {
        unmirrored += halves.distance(pair, pair + sampled_pairs) / fit.energy();
    }
    const auto width = static_cast<double>(columns - 1);
    if (fit.best(width / 2, width / 4, least_overlap).score > std::min(unmirrored / 4, 0.1)) {
        return Arc::doubtful;
    }
    // Distances grow with the square of the angle: by 1 from no step to one, and by 3 to two.
    const double closing = rows.distance(first, before_last) - rows.distance(first, last);
    const double opening = rows.distance(first, third) - rows.distance(first, second);
    const bool repeats = rows.distance(first, last) < 0.5 * rows.distance(first, second);
    return repeats || closing < 0.6 * opening ? Arc::closed_turn : Arc::full_turn;
}

double find_axis(const Context& context, const Array& sinogram, const AxisOptions& options) {
    const std::size_t slices = sinogram_extents("sino axis", sinogram.shape()).slices;
    require_f32("sino axis", "the input", sinogram);
    const auto probe = [&](std::size_t row) {
        return input_stack(context, sinogram.rank() == 3 ? sinogram.select(0, row) : sinogram);
    };
    return search_axis(context, probe_rows(slices), slices, probe, options).axis;
}

} // namespace powertrain::sino
