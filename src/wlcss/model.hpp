#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include <powertrain/wlcss/model.hpp>

namespace powertrain::wlcss {

/// Refuses what model_levels would: partial samples, values that are not finite, and with a table
/// anything but its symbols. `place` begins the message.
void check_values(const Model& model, std::span<const double> values, std::string_view place);

/// Of values that have been checked.
std::vector<std::int32_t> levels_of(const Quantiser& quantiser, std::span<const double> values);

/// Checks, and makes levels of samples or of frames, as the model's templates have them.
IntegerSeries model_levels(const Model& model, const RealSeries& series);

/// The values in a row of a template.
std::size_t template_channels(const Model& model);

std::size_t longest_template(const Model& model);

/// The model whose templates classify compares: one of `raw_templates`, if it has those.
Model classifier_of(const Model& model);

/// Sorts labels: numbers by value, then words.
using LabelOrder = std::tuple<bool, double, std::string>;
LabelOrder label_order(const std::string& label);

/// Refuses parameters under which some input could overflow a template of `longest` samples.
void check_parameters(const Model& model, std::size_t longest, std::span<const Parameters> sets);

/// Neighbouring classes with the same parameters, which can be scored together.
struct ClassRun {
    std::size_t first = 0;
    std::size_t count = 0;
    Parameters parameters;
    IntegerSeries templates;
};

/// With `shared`, all classes make one run under those parameters.
std::vector<ClassRun> class_runs(const Model& model, const Parameters* shared = nullptr);

/// Puts the similarities of different classes on one scale.
class Standing {
public:
    explicit Standing(const Model& model);

    /// The similarity that stands at 0, and how much more stands at 1.
    [[nodiscard]] double floor(std::size_t gesture) const {
        return thresholds_.empty() ? 0 : thresholds_[gesture];
    }
    [[nodiscard]] double span(std::size_t gesture) const {
        return std::max(1 - floor(gesture), 1e-6);
    }

    [[nodiscard]] double of(std::size_t gesture, double similarity) const {
        return (similarity - floor(gesture)) / span(gesture);
    }

private:
    /// Empty where all classes have the same parameters.
    std::vector<double> thresholds_;
};

} // namespace powertrain::wlcss
