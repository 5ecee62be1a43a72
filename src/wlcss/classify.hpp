#pragma once

#include <powertrain/wlcss/classify.hpp>

namespace powertrain::wlcss {

/// From f64 (series, classes).
std::vector<Prediction> predict(const Model& model, const HostView& similarities, bool reject);

} // namespace powertrain::wlcss
