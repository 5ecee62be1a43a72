#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <powertrain/wlcss/model.hpp>

namespace powertrain::wlcss {

/// Refuses what model_levels would: partial samples, values that are not finite, and with a table
/// anything but its symbols. `place` begins the message.
void check_values(const Model& model, std::span<const double> values, std::string_view place);

/// Values that have been checked, as the model's templates have them.
std::vector<std::int32_t> levels_of(const Quantiser& quantiser, std::span<const double> values);

/// Checks and quantises.
IntegerSeries model_levels(const Model& model, const RealSeries& series);

/// Refuses parameters under which some input could overflow a template of `longest` samples.
void check_parameters(const Model& model, std::size_t longest, std::span<const Parameters> sets);

/// Neighbouring classes with the same parameters, which can be scored together.
struct ClassRun {
    std::size_t first = 0;
    std::size_t count = 0;
    Parameters parameters;
    IntegerSeries templates;
};

std::vector<ClassRun> class_runs(const Model& model);

/// Puts the similarities of different classes on one scale.
class Standing {
public:
    explicit Standing(const Model& model);

    [[nodiscard]] double of(std::size_t gesture, double similarity) const;

private:
    /// Empty where all classes have the same parameters.
    std::vector<double> thresholds_;
};

} // namespace powertrain::wlcss
