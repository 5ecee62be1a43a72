#include "support/os/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/text.hpp"

namespace powertrain {

std::string environment_variable(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

namespace os {

std::size_t usable_cores() {
#ifdef __linux__
    cpu_set_t allowed;
    if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return static_cast<std::size_t>(CPU_COUNT(&allowed));
    }
#endif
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

std::vector<std::string> start_command(int argc, char** argv) {
    return {argv + std::min(argc, 1), argv + argc};
}

LoadedLibrary load_library(const std::string& file) {
    void* const handle = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return {handle, handle == nullptr ? ::dlerror() : ""};
}

void* find_symbol(void* library, const char* symbol) {
    return ::dlsym(library, symbol);
}

void call_in_forked_child(void (*function)()) {
    ::pthread_atfork(nullptr, nullptr, function);
}

std::shared_ptr<void> allocate_aligned(std::size_t alignment, std::size_t bytes) {
    return {std::aligned_alloc(alignment, bytes), std::free};
}

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    ::madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

} // namespace os
} // namespace powertrain
