#include "support/host_pool.hpp"

#include <algorithm>

namespace powertrain {

std::shared_ptr<void> HostPool::take(std::size_t bytes,
                                     FunctionRef<std::shared_ptr<void>()> allocate) {
    {
        const std::lock_guard lock(mutex_);
        const auto idle = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& block) {
            return block.bytes >= bytes && block.bytes / 2 <= bytes &&
                   block.memory.use_count() == 1;
        });
        if (idle != blocks_.rend()) {
            std::rotate(idle.base() - 1, idle.base(), blocks_.end());
            return blocks_.back().memory;
        }
    }
    std::shared_ptr<void> memory = allocate();
    if (bytes <= capacity_) {
        const std::lock_guard lock(mutex_);
        blocks_.push_back({memory, bytes});
        std::size_t kept = 0;
        const auto dropped =
            std::find_if(blocks_.rbegin(), blocks_.rend(),
                         [&](const Block& block) { return (kept += block.bytes) > capacity_; });
        blocks_.erase(blocks_.begin(), dropped.base());
    }
    return memory;
}

void HostPool::clear() {
    const std::lock_guard lock(mutex_);
    blocks_.clear();
}

} // namespace powertrain
