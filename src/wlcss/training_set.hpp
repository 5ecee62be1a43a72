#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <powertrain/wlcss/train.hpp>

#include "wlcss/comparison.hpp"

namespace powertrain::wlcss {

/// The cell updates that a default search may take: some seconds on two cores. Being fixed, it
/// gives every device the same grid.
inline constexpr double work_budget = 1e11;

/// However large the data, so many examples are judged.
inline constexpr std::size_t fewest_judged = 48;

/// A dataset that is checked, quantised and sorted into classes.
struct TrainingSet {
    /// As samples, or as the frames that suit the data.
    TrainingSet(const Dataset& data, const TrainOptions& options,
                Features features = Features::raw);

    /// Fills in the model's templates.
    void choose_templates(const Context& context);

    /// The work of comparing every example with the templates under one parameter set.
    [[nodiscard]] double cells_per_set() const;

    /// How many examples so many sets can be judged on within the budget, but no fewer than can
    /// judge them. With 0 sets, all.
    [[nodiscard]] std::size_t affordable_under(std::size_t sets) const;

    /// Those of `even_share`.
    [[nodiscard]] Examples examples(std::size_t wanted) const;

    /// About `wanted` indices into `series`: an even share of each class, and three or more.
    [[nodiscard]] std::vector<std::vector<std::size_t>> even_share(std::size_t wanted) const;

    /// D, a third of the largest distance, by which the parameters for frames are scaled.
    [[nodiscard]] std::int32_t unit_distance() const;

    /// Between two samples, over all channels; at least 1.
    [[nodiscard]] std::int32_t largest_distance() const;

    /// What serves most data tolerably.
    [[nodiscard]] Parameters ordinary_parameters() const;

    Templates templates;
    /// Without parameters and thresholds.
    Model model;
    IntegerSeries series;
    /// For each class, its indices into `series`.
    std::vector<std::vector<std::size_t>> members;
    /// For each series, which of its class's templates it is, or -1.
    std::vector<std::int32_t> own_templates;
};

/// The finest grid that the budget allows, the most ordinary sets first.
std::vector<Parameters> default_grid(const TrainingSet& training);

/// For frames, the set that serves most data first.
std::vector<Parameters> default_frame_grid(const TrainingSet& training);

} // namespace powertrain::wlcss
