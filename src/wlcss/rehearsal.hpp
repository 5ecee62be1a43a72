#pragma once

#include "wlcss/training_set.hpp"

namespace powertrain::wlcss {

/// The model's frames with the set, the quiet distance and the threshold under which spotting the
/// training events, each without its own template, has the best F1. The events of `recording` are
/// the examples, in order; without one, or without background in it, the examples are joined by
/// rest.
Frames rehearse_spotting(const Context& context, const TrainingSet& training, const Dataset& data,
                         const Recording* recording, std::span<const Parameters> sets,
                         const Progress& progress);

} // namespace powertrain::wlcss
