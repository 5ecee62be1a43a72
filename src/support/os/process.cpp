#include "support/os/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

namespace powertrain::os {

std::size_t usable_cores() {
    cpu_set_t allowed;
    if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return static_cast<std::size_t>(CPU_COUNT(&allowed));
    }
    return std::max(1U, std::thread::hardware_concurrency());
}

std::size_t machine_cores() {
    return static_cast<std::size_t>(::sysconf(_SC_NPROCESSORS_CONF));
}

long process_id() {
    return ::getpid();
}

void set_environment_variable(const char* name, const std::string& value) {
    value.empty() ? ::unsetenv(name) : ::setenv(name, value.c_str(), /*overwrite*/ 1);
}

bool standard_error_is_a_terminal() {
    return ::isatty(STDERR_FILENO) != 0;
}

void call_in_forked_child(void (*function)()) {
    ::pthread_atfork(nullptr, nullptr, function);
}

void prefer_large_pages(void* memory, std::size_t bytes) {
    ::madvise(memory, bytes, MADV_HUGEPAGE);
}

} // namespace powertrain::os
