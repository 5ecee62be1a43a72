#pragma once

#include <string>

#include "harness/report.hpp"

// The report as text.
namespace powertrain::bench {

/// Three or four significant digits.
std::string format_time(double milliseconds);

/// "copy 2949 GB/s, ..."
std::string describe_ceilings(const Report& report);

/// "original 3.40 ms (7.0x), ..."
std::string describe_baselines(const Result& result);

/// "met: 97% of copy (95%)", or "" without a verdict.
std::string describe_verdict(const std::optional<Verdict>& verdict);

void print_heading(const Report& report);
void print_result(const Report& report, const Result& result);

} // namespace powertrain::bench
