#pragma once

#include "harness/report.hpp"

namespace powertrain::bench {

/// Prints two runs side by side. A difference is called only when it exceeds the noise.
void print_comparison(const Report& first, const Report& second);

} // namespace powertrain::bench
