#pragma once

#include <condition_variable>
#include <cstddef>

#include "support/function_ref.hpp"

namespace powertrain {

class JobFiles;

/// The most threads that the process's one pool holds. It is made anew after fork().
std::size_t pool_threads();

/// Lends idle threads of the pool to `work`, which must not throw. None may come, so the owner
/// must be able to do all of the work itself; that is also what lets parallel work nest.
class Helpers {
public:
    explicit Helpers(FunctionRef<void()> work);
    Helpers(const Helpers&) = delete;
    Helpers& operator=(const Helpers&) = delete;
    /// Withdraws the calls that no thread has answered, and waits for the others.
    ~Helpers();

    /// Asks for `count` more threads, each of which runs `work` once.
    void call(std::size_t count);

private:
    friend class ThreadPool;

    FunctionRef<void()> work_;
    /// Helpers read and write on behalf of their owner's job.
    JobFiles* job_;
    std::size_t running_ = 0;
    std::condition_variable finished_;
};

} // namespace powertrain
