#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "support/os/process.hpp"
#include "support/thread_pool.hpp"

namespace powertrain {

std::size_t host_threads() {
    return os::usable_cores();
}

void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> task) {
    std::atomic<std::size_t> next = 0;
    std::mutex failure_mutex;
    std::exception_ptr failure;
    std::size_t failed_index = count;
    const auto work = [&] {
        for (std::size_t index = next++; index < count; index = next++) {
            try {
                task(index);
            } catch (...) {
                next = count;
                const std::lock_guard lock(failure_mutex);
                if (index < failed_index) {
                    failed_index = index;
                    failure = std::current_exception();
                }
            }
        }
    };
    if (count > 1) {
        Helpers helpers(work);
        helpers.call(std::min(count, host_threads()) - 1);
        work();
    } else {
        work();
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace powertrain
