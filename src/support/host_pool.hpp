#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "support/function_ref.hpp"

namespace powertrain {

/// Reuses host memory that is slow to get: pinned, or with its pages already faulted in. A block is
/// idle when only the pool still points to it.
class HostPool {
public:
    /// It keeps blocks of at most `capacity` bytes in all.
    explicit HostPool(std::size_t capacity) : capacity_(capacity) {}

    /// An idle block of `bytes` to twice that, else a new one of `bytes` from `allocate`.
    std::shared_ptr<void> take(std::size_t bytes, FunctionRef<std::shared_ptr<void>()> allocate);
    void clear();

private:
    struct Block {
        std::shared_ptr<void> memory;
        std::size_t bytes;
    };

    const std::size_t capacity_;
    std::mutex mutex_;
    /// The least recently taken first.
    std::vector<Block> blocks_;
};

} // namespace powertrain
