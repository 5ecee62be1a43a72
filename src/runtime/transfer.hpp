#pragma once

#include <cstddef>
#include <memory>

namespace powertrain::runtime {

struct Queue;

/// Host memory that the device reaches directly, or null where it has no use or none is left.
std::shared_ptr<void> allocate_pinned(const std::shared_ptr<Queue>& queue, std::size_t bytes);

} // namespace powertrain::runtime
