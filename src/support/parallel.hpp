#pragma once

#include <cstddef>

#include "support/function_ref.hpp"

namespace powertrain {

/// The cores that this process may run on.
std::size_t host_threads();

/// Runs `task(0)` to `task(count - 1)` on the host's cores: for decoding and formatting, never in
/// place of a kernel. Calls may nest. After a failure no new task starts, and the lowest index's
/// error is rethrown.
void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> task);

} // namespace powertrain
