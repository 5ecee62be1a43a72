#pragma once

#include <powertrain/wlcss/train.hpp>

namespace powertrain::wlcss {

/// How many parameter sets `train` tried for classifying, on its way to this model.
std::size_t sets_tried(const Dataset& data, const TrainOptions& options, const Model& model);

} // namespace powertrain::wlcss
