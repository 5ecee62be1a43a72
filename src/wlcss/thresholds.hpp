#pragma once

#include "wlcss/training_set.hpp"

namespace powertrain::wlcss {

/// Gives each class the threshold with the highest F1 against all other classes. `similarities`
/// is f64 (examples, classes).
void choose_thresholds(const HostView& similarities, std::span<const std::int32_t> labels,
                       Model& model);

/// Turns those into trace values, and raises them clear of what a sensor at rest would score.
void choose_spot_thresholds(const Context& context, const IntegerSeries& examples, Model& model);

/// The least trace value that is `share` of a template's highest.
std::int32_t trace_threshold(double share, const Parameters& parameters, std::size_t length);

} // namespace powertrain::wlcss
