#pragma once

#include <cstddef>
#include <functional>

namespace powertrain {

/// Told how far a long job is, in units of the job's choosing. It may be empty, is never called
/// from two threads at once, and cancels the job by throwing.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

} // namespace powertrain
