#pragma once

#include <functional>

#include <powertrain/resize.hpp>

#include "cli/command.hpp"

namespace powertrain::cli {

/// Adds the flags of ResizeOptions. Call the result once they are parsed, to complete `options`.
std::function<void()> add_resize_options(Command command, ResizeOptions& options, bool& rgb8);

} // namespace powertrain::cli
