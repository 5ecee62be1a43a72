#include <cstdlib>
#include <cstring>
#include <new>

#include <dlfcn.h>
#include <execinfo.h>

#include "support/testing.hpp"

namespace {

thread_local std::size_t* allocation_count = nullptr;

/// Whether the first caller outside the C++ library is this program rather than a driver.
[[gnu::noinline]] bool called_by_this_program() {
    constexpr int own_frames = 2;
    std::array<void*, 16> frames{};
    const int depth = ::backtrace(frames.data(), frames.size());
    Dl_info self{};
    ::dladdr(reinterpret_cast<void*>(&called_by_this_program), &self);
    int skipped = 0;
    for (int index = 0; index < depth; ++index) {
        Dl_info caller{};
        ::dladdr(frames[index], &caller);
        const bool ours = caller.dli_fbase == self.dli_fbase;
        if (skipped < own_frames) {
            skipped += ours ? 1 : 0;
        } else if (caller.dli_fname == nullptr ||
                   std::strstr(caller.dli_fname, "libstdc++") == nullptr) {
            return ours;
        }
    }
    return false;
}

} // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
    if (allocation_count != nullptr && called_by_this_program()) {
        ++*allocation_count;
    }
    if (void* const memory = std::malloc(bytes == 0 ? 1 : bytes)) {
        return memory;
    }
    throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}

std::size_t powertrain::test::host_allocations(const std::function<void()>& action) {
    std::size_t count = 0;
    struct Counting {
        ~Counting() { allocation_count = nullptr; }
    } const counting;
    allocation_count = &count;
    action();
    return count;
}
