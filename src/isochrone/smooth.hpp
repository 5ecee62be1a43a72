#pragma once

#include <powertrain/isochrone.hpp>

namespace powertrain::isochrone {

inline Missing missing_rule(const SmoothOptions& options) {
    return options.missing.value_or(options.edge == Edge::legacy ? Missing::zero : Missing::skip);
}

void require_sigma(double sigma);

} // namespace powertrain::isochrone
