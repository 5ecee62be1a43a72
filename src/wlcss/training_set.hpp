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

/// A dataset that is checked, quantised and sorted into classes.
struct TrainingSet {
    TrainingSet(const Dataset& data, const TrainOptions& options);

    /// Fills in the model's templates.
    void choose_templates(const Context& context);

    /// The work of comparing every example with the templates under one parameter set.
    [[nodiscard]] double cells_per_set() const;

    /// Each class's examples, thinned evenly until so many sets fit the budget, but to no fewer
    /// than can judge them. With 0 sets, all.
    [[nodiscard]] Examples examples_for(std::size_t sets) const;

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

} // namespace powertrain::wlcss
