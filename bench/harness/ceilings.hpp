#pragma once

#include "harness/report.hpp"

namespace powertrain::bench {

/// A report with no results yet: the device, its copy and upload rates, and the cost of a launch.
Report measure_ceilings(const Setting& setting);

} // namespace powertrain::bench
