#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <powertrain/context.hpp>

namespace powertrain::runtime {

struct Queue;

/// Reuses device buffers. One is idle when only the pool still points to it, so neither taking
/// nor dropping a buffer allocates on the host. Reuse needs no wait because the queue is in order.
class BufferPool {
public:
    explicit BufferPool(std::shared_ptr<Queue> queue);

    std::shared_ptr<Buffer> take(std::size_t bytes);
    [[nodiscard]] MemoryUsage usage();
    void trim();

private:
    [[nodiscard]] std::size_t idle_bytes() const;
    void release_idle_above(std::size_t total_bytes);
    std::shared_ptr<Buffer> allocate(std::size_t bytes);

    std::shared_ptr<Queue> queue_;
    /// Oclgrind can only see an overrun, or a read of stale data, in a fresh buffer of exact size.
    bool reuse_;
    std::mutex mutex_;
    /// The least recently taken first.
    std::vector<std::shared_ptr<Buffer>> buffers_;
    std::size_t peak_in_use_ = 0;
    std::size_t allocations_ = 0;
};

} // namespace powertrain::runtime
