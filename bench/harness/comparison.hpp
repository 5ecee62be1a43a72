#pragma once

#include "harness/report.hpp"

namespace powertrain::bench {

/// Prints runs side by side. A difference from the first is called only when it exceeds the noise.
void print_comparison(const std::vector<Report>& reports);

} // namespace powertrain::bench
