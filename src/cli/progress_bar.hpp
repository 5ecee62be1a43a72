#pragma once

#include <string>

#include <powertrain/progress.hpp>

namespace powertrain::cli {

/// Draws a bar on standard error if that is a terminal, and wipes it at the end.
Progress progress_bar(std::string label);

} // namespace powertrain::cli
