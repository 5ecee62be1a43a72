#pragma once

#include <string>
#include <vector>

#include "harness/report.hpp"

namespace powertrain::bench {

/// One page, with charts, that needs no other file and runs no script.
std::string to_html(const std::vector<Report>& reports);

/// The chart of ratios to the strongest baselines, as an SVG file.
std::string speedup_chart(const Report& report);

} // namespace powertrain::bench
