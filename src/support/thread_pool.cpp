#include "support/thread_pool.hpp"

#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "support/job_files.hpp"
#include "support/os/per_process.hpp"
#include "support/parallel.hpp"

namespace powertrain {

class ThreadPool {
public:
    /// Never destroyed: its threads sleep through the exit, and a forked child has none of them.
    static ThreadPool& instance() { return os::PerProcess<ThreadPool>::get(); }

    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

    void call(Helpers& helpers, std::size_t count) {
        {
            const std::lock_guard lock(mutex_);
            calls_.insert(calls_.end(), count, &helpers);
            grow();
        }
        for (std::size_t woken = 0; woken < count; ++woken) {
            called_.notify_one();
        }
    }

    void dismiss(Helpers& helpers) {
        std::unique_lock lock(mutex_);
        std::erase(calls_, &helpers);
        helpers.finished_.wait(lock, [&] { return helpers.running_ == 0; });
    }

private:
    void grow() {
        try {
            for (; threads_ < capacity_ && threads_ < busy_ + calls_.size(); ++threads_) {
                std::thread([this] { serve(); }).detach();
            }
        } catch (const std::system_error&) {
            // At the system's limit on threads, owners do more of their work themselves.
        }
    }

    [[noreturn]] void serve() {
        std::unique_lock lock(mutex_);
        for (;;) {
            called_.wait(lock, [&] { return !calls_.empty(); });
            Helpers& helpers = *calls_.front();
            calls_.pop_front();
            ++helpers.running_;
            ++busy_;
            lock.unlock();
            JobFiles::current() = helpers.job_;
            helpers.work_();
            lock.lock();
            --busy_;
            if (--helpers.running_ == 0) {
                helpers.finished_.notify_all();
            }
        }
    }

    /// Two more than the cores, for tasks that only wait for a device or a disk.
    const std::size_t capacity_ = host_threads() + 2;
    std::mutex mutex_;
    std::condition_variable called_;
    std::deque<Helpers*> calls_;
    std::size_t threads_ = 0;
    std::size_t busy_ = 0;
};

std::size_t pool_threads() {
    return ThreadPool::instance().capacity();
}

Helpers::Helpers(FunctionRef<void()> work) : work_(work), job_(JobFiles::current()) {}

Helpers::~Helpers() {
    ThreadPool::instance().dismiss(*this);
}

void Helpers::call(std::size_t count) {
    ThreadPool::instance().call(*this, count);
}

} // namespace powertrain
