#pragma once

#include <powertrain/wlcss/classify.hpp>

namespace powertrain::wlcss {

/// 0 where there is nothing to divide by.
inline double share(std::size_t part, std::size_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The means of two arrays of f64 similarities.
HostArray blended(const HostView& first, const HostView& second);

/// From f64 (series, classes).
std::vector<Prediction> predict(const Model& model, const HostView& similarities, bool reject);

} // namespace powertrain::wlcss
