#include "support/os/process.hpp"

#include <algorithm>
#include <thread>

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

namespace powertrain::os {

std::size_t usable_cores() {
    cpu_set_t allowed;
    if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return static_cast<std::size_t>(CPU_COUNT(&allowed));
    }
    return std::max(1U, std::thread::hardware_concurrency());
}

void call_in_forked_child(void (*function)()) {
    ::pthread_atfork(nullptr, nullptr, function);
}

void prefer_large_pages(void* memory, std::size_t bytes) {
    ::madvise(memory, bytes, MADV_HUGEPAGE);
}

} // namespace powertrain::os
