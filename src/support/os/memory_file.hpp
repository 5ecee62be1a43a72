#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>

#include "support/thread_pool.hpp"

namespace powertrain::os {

/// Whether the open file lies in a file system in memory, such as /dev/shm.
bool is_in_memory(int descriptor);
bool has_room_for(int descriptor, std::uint64_t bytes);

/// Lets threads write such a file side by side. Those that call pwrite take turns at the file's
/// lock, so these go through mappings. A mapped page must exist first, or a full file system would
/// be a signal, and making pages is the slow part: that runs ahead of them on a thread of the pool.
class MemoryFile {
public:
    MemoryFile(int descriptor, std::uint64_t size);
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile();

    /// False if that cannot be done this way; pwrite then says why.
    [[nodiscard]] bool write_at(std::uint64_t position, const void* data, std::size_t bytes);

private:
    bool allocate_up_to(std::uint64_t end);

    const int descriptor_;
    const std::uint64_t size_;
    std::mutex mutex_;
    std::condition_variable advanced_;
    std::uint64_t allocated_ = 0;
    bool allocating_ = false;
    bool stopped_ = false;
    const std::function<void()> run_ahead_ = [this] { allocate_up_to(size_); };
    Helpers helpers_{run_ahead_};
};

} // namespace powertrain::os
