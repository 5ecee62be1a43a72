#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "support/thread_pool.hpp"

namespace powertrain {

/// Tasks that the pool runs in the background, oldest first. After a failure none starts.
class TaskQueue {
public:
    struct Task {
        std::function<void()> run;
        /// Tasks with the same strand run one at a time, in the order in which they were added.
        const void* strand = nullptr;
        /// Goes before the others.
        bool urgent = false;
    };

    /// With no threads, wait_until runs every task.
    explicit TaskQueue(std::size_t threads) : threads_(threads) {}
    TaskQueue(const TaskQueue&) = delete;
    TaskQueue& operator=(const TaskQueue&) = delete;
    ~TaskQueue() { stop(); }

    /// Lets no more tasks start, and waits for those that run.
    void stop();

    /// A task may add more.
    void add(std::vector<Task> tasks);

    /// Returns once tasks have made `done` true, or rethrows the first failure.
    void wait_until(FunctionRef<bool()> done);

private:
    using Lock = std::unique_lock<std::mutex>;

    [[nodiscard]] bool may_start(const Task& task) const;
    bool run_one(Lock& lock);
    void call_helpers();
    void help();

    const std::size_t threads_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Task> waiting_;
    std::vector<const void*> busy_strands_;
    std::size_t called_ = 0;
    std::size_t helping_ = 0;
    bool stopped_ = false;
    std::exception_ptr failure_;
    const std::function<void()> work_ = [this] { help(); };
    /// Last, so that it waits for the threads while all that they use is alive.
    Helpers helpers_{work_};
};

} // namespace powertrain
