#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <tuple>

#include "sinogram/axis_edges.hpp"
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
/// In columns. Edges that place the axis less exactly do not decide alone.
constexpr double most_doubt = 3;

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
    SmoothRows halves(sinogram, rows);
    if (angles % 2 == 1) {
        // The opposite of each row lies half-way between two.
        rows.erase(rows.begin(), rows.begin() + sampled_pairs);
        std::for_each(rows.begin(), rows.end(), [](std::size_t& row) { ++row; });
        const SmoothRows next(sinogram, rows);
        const auto later = next.values.values<float>();
        const auto opposite = halves.values.values<float>().last(later.size());
        std::transform(later.begin(), later.end(), opposite.begin(), opposite.begin(),
                       [](float one, float other) { return (one + other) / 2; });
    }
    return halves;
}

MirrorFit fit_of_halves(const Context& context, const SmoothRows& halves) {
    return {context, halves.values.slice(0, 0, sampled_pairs),
            halves.values.slice(0, sampled_pairs, 2 * sampled_pairs)};
}

/// How well some rows mirror others.
struct Pairing {
    Pairing(const Context& context, const HostView& first, const HostView& second,
            std::span<const double> trust)
        : values(context, first, second), edges(context, first, second, trust) {}

    MirrorFit values;
    EdgeEvidence edges;
};

/// What is kept of a probe, or of several together.
struct Look {
    std::size_t row;
    bool shows_a_sample;
    /// Some columns hold only noise, which misleads the fine search.
    bool partly_blind;
    /// How much it changes with the angle.
    double variation;
    Pairing opposite;
    /// For a half turn that does not close: rows that are twice as far from opposite.
    std::optional<Pairing> further;
};

Look all_of_looks(const std::vector<Look>& looks) {
    const auto add = [](Pairing& sum, const Pairing& more) {
        sum.values += more.values;
        sum.edges += more.edges;
    };
    Look all = looks.front();
    for (const Look& look : std::span(looks).subspan(1)) {
        add(all.opposite, look.opposite);
        if (all.further && look.further) {
            add(*all.further, *look.further);
        }
    }
    return all;
}

struct RowAxis {
    double row;
    double axis;
    double doubt;
};

/// How far the axes lie apart, once each has moved inwards by so many times its doubt.
double spread_of(const std::vector<RowAxis>& axes, double doubts) {
    double low = INFINITY;
    double high = -low;
    for (const RowAxis& own : axes) {
        low = std::min(low, own.axis + doubts * own.doubt);
        high = std::max(high, own.axis - doubts * own.doubt);
    }
    return high - low;
}

/// At the detector's first and last rows, if enough axes lie on a line that leans.
std::optional<std::array<double, 2>> ends_of_line(const std::vector<RowAxis>& axes,
                                                  std::size_t slices) {
    if (axes.size() < 4) {
        return std::nullopt;
    }
    RowAxis mean{};
    for (const RowAxis& own : axes) {
        mean.row += own.row / static_cast<double>(axes.size());
        mean.axis += own.axis / static_cast<double>(axes.size());
    }
    double along = 0;
    double across = 0;
    for (const RowAxis& own : axes) {
        along += (own.row - mean.row) * (own.row - mean.row);
        across += (own.row - mean.row) * (own.axis - mean.axis);
    }
    const auto at = [&](double row) { return mean.axis + across / along * (row - mean.row); };
    const bool straight = std::all_of(axes.begin(), axes.end(), [&](const RowAxis& own) {
        return std::abs(at(own.row) - own.axis) <= 0.5;
    });
    return straight && std::abs(at(axes.back().row) - at(axes.front().row)) > 1
               ? std::optional(std::array{at(0), at(static_cast<double>(slices - 1))})
               : std::nullopt;
}

/// The values of opposite projections propose an axis, and their edges confirm or overrule it.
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
        const bool blind = *std::min_element(halves.trust.begin(), halves.trust.end()) < 0.1;
        const auto pairing = [&](const HostArray& rows, std::size_t first, std::size_t count) {
            return Pairing(context_, rows.slice(0, first, first + count),
                           rows.slice(0, rows.extent(0) - count, rows.extent(0)), halves.trust);
        };
        if (options_.full_turn) {
            looks_.push_back({row, halves.show_a_sample, blind, variation,
                              pairing(halves.values, 0, sampled_pairs), std::nullopt});
            return;
        }
        const SmoothRows ends(sinogram,
                              {0, std::min(steps_short_, angles_ / 2), sinogram.extent(1) - 1});
        looks_.push_back(
            {row, halves.show_a_sample, blind, variation, pairing(ends.values, 0, 1),
             options_.endpoint ? std::nullopt : std::optional(pairing(ends.values, 1, 1))});
    }

    [[nodiscard]] FoundAxis conclude(std::size_t slices) const {
        const Look judge = clearest();
        const EdgeEvidence::Peak peak = peak_of(judge);
        const Look& chosen = most_varied(peak);
        const Proposal proposed = options_.full_turn ? of_full_turn(chosen.row) : of_half_turn();
        const bool found = proposed.problem == nullptr;
        const bool confirmed = found && judge.opposite.edges.allows(proposed.axis, peak);
        const bool decisive = peak.clear && peak.doubt <= most_doubt;
        const bool unopposed = found && !confirmed && !decisive && needs_no_edges(proposed);
        if (unopposed) {
            context_.warn("sino axis: the sample has no clear edges to confirm the axis by; check "
                          "it with `sino axis --sheet`");
        } else if (!confirmed && !decisive) {
            refuse_axis(found ? "the projections' edges and their values disagree on the axis"
                              : proposed.problem);
        }
        const double axis = confirmed || unopposed
                                ? proposed.axis + significant(proposed.shift, peak)
                                : by_edges(judge, peak);
        return with_tilt(fine(chosen, axis), slices);
    }

private:
    struct Proposal {
        double axis = 0;
        double score = 0;
        /// What to add, since the last row is short of 180°.
        double shift = 0;
        const char* problem = nullptr;
    };

    [[nodiscard]] double middle() const { return static_cast<double>(columns_ - 1) / 2; }

    [[nodiscard]] std::size_t shared() const {
        return options_.full_turn ? least_overlap
                                  : std::min(std::max(least_overlap, columns_ / 10), columns_ / 2);
    }

    /// A sample off the axis moves in the angle that the last row is short of 180°.
    [[nodiscard]] double most_shift() const {
        return 1 + static_cast<double>(columns_ * steps_short_) * std::numbers::pi /
                       static_cast<double>(2 * angles_);
    }

    /// A close match over half of the detector is no accident. And all the rows of a full turn may
    /// show what noise hides in a few.
    [[nodiscard]] bool needs_no_edges(const Proposal& proposed) const {
        return (proposed.score < 0.1 && std::abs(proposed.axis - middle()) <= middle() / 2) ||
               std::none_of(looks_.begin(), looks_.end(),
                            [](const Look& look) { return look.shows_a_sample; });
    }

    static double significant(double shift, const EdgeEvidence::Peak& peak) {
        return std::abs(shift) > std::max(0.2, peak.doubt - 0.25) ? shift : 0;
    }

    [[nodiscard]] EdgeEvidence::Peak peak_of(const Look& look) const {
        return look.opposite.edges.peak(middle(), options_.full_turn ? middle() : options_.search,
                                        shared());
    }

    [[nodiscard]] double by_edges(const Look& look, const EdgeEvidence::Peak& peak) const {
        if (!look.further) {
            return peak.axis;
        }
        const double shift =
            peak.axis - look.further->edges.peak(peak.axis, most_shift(), shared()).axis;
        return peak.axis + (std::abs(shift) < most_shift() ? significant(shift, peak) : 0);
    }

    /// All the probes together; or one alone, where a tilt sets their peaks apart.
    [[nodiscard]] Look clearest() const {
        Look best = all_of_looks(looks_);
        if (const EdgeEvidence::Peak all = peak_of(best); !all.clear) {
            double height = all.height / 2;
            for (const Look& look : looks_) {
                if (const auto own = peak_of(look); own.clear && own.height > height) {
                    best = look;
                    height = own.height;
                }
            }
        }
        return best;
    }

    /// Among those that bear the peak out: rows outside the beam vary more than any sample does.
    [[nodiscard]] const Look& most_varied(const EdgeEvidence::Peak& peak) const {
        double most = 0;
        for (const Look& look : looks_) {
            most = std::max(most, look.opposite.edges.near(peak.axis));
        }
        const auto rank = [&](const Look& look) {
            return std::tuple(look.opposite.edges.near(peak.axis) >= most / 3, look.shows_a_sample,
                              look.variation);
        };
        return *std::max_element(looks_.begin(), looks_.end(),
                                 [&](auto& one, auto& other) { return rank(one) < rank(other); });
    }

    /// Moves the axis by a column at most, and only to a dip of the finer score.
    [[nodiscard]] double fine(const Look& look, double axis) const {
        if (options_.full_turn || look.partly_blind) {
            return axis;
        }
        const int last = 2 * as_int(columns_ - 1);
        const int low = std::clamp(static_cast<int>(std::floor(2 * axis)) - 2, 0, last);
        const int high = std::clamp(static_cast<int>(std::ceil(2 * axis)) + 2, low, last);
        const std::vector<double> scores = seam_scores(
            context_, blurred(context_, probe_(look.row).slice(1, 0, angles_), 0, 2), low, high, 2);
        const std::size_t best = best_trial(scores);
        const double finer = low / 2.0 + static_cast<double>(best) / 4;
        return best > 0 && best + 1 < scores.size() && std::abs(finer - axis) <= 1 ? finer : axis;
    }

    [[nodiscard]] Proposal of_half_turn() const {
        const auto best_of = [&](const Look& look) {
            return look.opposite.values.best(middle(), options_.search, shared());
        };
        std::vector<Look> telling = looks_;
        std::erase_if(telling, [](const Look& look) { return !look.shows_a_sample; });
        if (telling.empty()) {
            return {.problem = "the sinograms show nothing to find the axis by"};
        }
        std::erase_if(telling, [&](const Look& look) { return best_of(look).score > worst_score; });
        constexpr const char* unlike = "the first and the last projection are not mirror images";
        if (telling.empty()) {
            return {.problem = unlike};
        }
        const Look all = all_of_looks(telling);
        const MirrorFit::Best best = best_of(all);
        if (best.score > worst_score || best.at_an_end) {
            return {.problem = best.score > worst_score
                                   ? unlike
                                   : "the best axis is at an end of the range searched"};
        }
        const MirrorFit::Best further =
            all.further ? all.further->values.best(best.axis, most_shift(), shared()) : best;
        return {best.axis, best.score, further.at_an_end ? 0 : best.axis - further.axis};
    }

    [[nodiscard]] Proposal of_full_turn(std::size_t row) const {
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
            return {.problem = scores[best] > worst_score
                                   ? "the halves of the turn are not mirror images"
                                   : "the halves of the turn seem to share under 16 columns"};
        }
        return {(static_cast<double>(first) + refined_trial(scores, best)) / 2, scores[best]};
    }

    /// For the probes that are clear enough to be judged alone.
    [[nodiscard]] std::vector<RowAxis> own_axes(double axis, bool finely) const {
        std::vector<RowAxis> axes;
        for (const Look& look : looks_) {
            const EdgeEvidence::Peak peak = peak_of(look);
            if (peak.clear && peak.doubt <= 1 && std::abs(peak.axis - axis) <= 8 + middle() / 10) {
                const double own = by_edges(look, peak);
                axes.push_back({static_cast<double>(look.row), finely ? fine(look, own) : own,
                                peak.doubt - 0.25 + std::abs(own - peak.axis) / 2});
            }
        }
        return axes;
    }

    [[nodiscard]] FoundAxis with_tilt(double axis, std::size_t slices) const {
        if (spread_of(own_axes(axis, false), 0) <= 1) {
            return {axis};
        }
        const std::vector<RowAxis> axes = own_axes(axis, true);
        if (const auto ends = ends_of_line(axes, slices)) {
            context_.warn(concat("sino axis: the axis is tilted, from ", fixed((*ends)[0], 2),
                                 " at the first row to ", fixed((*ends)[1], 2), " at the last"));
            return {((*ends)[0] + (*ends)[1]) / 2, ends};
        }
        if (spread_of(axes, 1) > 1) {
            context_.warn(concat("sino axis: the slices disagree on the axis by ",
                                 fixed(spread_of(axes, 0), 1),
                                 " columns; if it is tilted, give it as --axis FIRST:LAST"));
        }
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
    return search.conclude(slices);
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
