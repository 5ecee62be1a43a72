#include "support/os/memory_file.hpp"

#include <algorithm>
#include <cstring>

#ifdef __linux__
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>
#endif

namespace powertrain::os {

MemoryFile::MemoryFile(int descriptor, std::uint64_t size) : descriptor_(descriptor), size_(size) {
    helpers_.call(1);
}

MemoryFile::~MemoryFile() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
}

#ifdef __linux__

bool is_in_memory(int descriptor) {
    struct statfs system {};
    return ::fstatfs(descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

bool has_room_for(int descriptor, std::uint64_t bytes) {
    struct statfs room {};
    return ::fstatfs(descriptor, &room) != 0 || room.f_blocks == 0 ||
           room.f_bavail * static_cast<std::uint64_t>(room.f_frsize) >= bytes;
}

bool MemoryFile::allocate_up_to(std::uint64_t end) {
    constexpr std::uint64_t step = std::uint64_t{16} << 20U;
    std::unique_lock lock(mutex_);
    while (allocated_ < end && !stopped_) {
        if (allocating_) {
            advanced_.wait(lock);
            continue;
        }
        allocating_ = true;
        const std::uint64_t begin = allocated_;
        const std::uint64_t bytes = std::min(step, size_ - begin);
        lock.unlock();
        const bool made =
            ::fallocate(descriptor_, 0, static_cast<off_t>(begin), static_cast<off_t>(bytes)) == 0;
        lock.lock();
        allocating_ = false;
        allocated_ += made ? bytes : 0;
        stopped_ = stopped_ || !made;
        advanced_.notify_all();
    }
    return allocated_ >= end;
}

bool MemoryFile::write_at(std::uint64_t position, const void* data, std::size_t bytes) {
    constexpr std::size_t least_mapped = std::size_t{256} << 10U;
    if (bytes < least_mapped || position + bytes > size_ || !allocate_up_to(position + bytes)) {
        return false;
    }
    const std::size_t lead = position % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    void* const mapping = ::mmap(nullptr, lead + bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                                 descriptor_, static_cast<off_t>(position - lead));
    if (mapping == MAP_FAILED) {
        return false;
    }
    std::memcpy(static_cast<char*>(mapping) + lead, data, bytes);
    ::munmap(mapping, lead + bytes);
    return true;
}

#else // Only Linux has such a file system.

bool is_in_memory(int /*descriptor*/) {
    return false;
}

bool has_room_for(int /*descriptor*/, std::uint64_t /*bytes*/) {
    return true;
}

bool MemoryFile::allocate_up_to(std::uint64_t /*end*/) {
    return false;
}

bool MemoryFile::write_at(std::uint64_t /*position*/, const void* /*data*/, std::size_t /*bytes*/) {
    return false;
}

#endif

} // namespace powertrain::os
