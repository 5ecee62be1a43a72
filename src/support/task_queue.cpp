#include "support/task_queue.hpp"

#include <algorithm>
#include <utility>

namespace powertrain {

void TaskQueue::stop() {
    Lock lock(mutex_);
    stopped_ = true;
    changed_.wait(lock, [&] { return helping_ == 0; });
}

void TaskQueue::add(std::vector<Task> tasks) {
    const Lock lock(mutex_);
    for (Task& task : tasks) {
        const auto place = task.urgent ? std::find_if(waiting_.begin(), waiting_.end(),
                                                      [](const Task& old) { return !old.urgent; })
                                       : waiting_.end();
        waiting_.insert(place, std::move(task));
    }
    call_helpers();
}

void TaskQueue::wait_until(FunctionRef<bool()> done) {
    Lock lock(mutex_);
    while (!failure_ && !done()) {
        // While threads help, the owner stays free to go on at once.
        if (helping_ == 0 && run_one(lock)) {
            call_helpers(); // Its strand may have more.
        } else {
            changed_.wait(lock);
        }
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

bool TaskQueue::may_start(const Task& task) const {
    return !stopped_ && std::find(busy_strands_.begin(), busy_strands_.end(), task.strand) ==
                            busy_strands_.end();
}

bool TaskQueue::run_one(Lock& lock) {
    const auto next = std::find_if(waiting_.begin(), waiting_.end(),
                                   [&](const Task& task) { return may_start(task); });
    if (next == waiting_.end()) {
        return false;
    }
    Task task = std::move(*next);
    waiting_.erase(next);
    if (task.strand != nullptr) {
        busy_strands_.push_back(task.strand);
    }
    lock.unlock();
    std::exception_ptr error;
    try {
        std::exchange(task.run, nullptr)();
    } catch (...) {
        error = std::current_exception();
    }
    lock.lock();
    if (error && !failure_) {
        failure_ = std::move(error);
        stopped_ = true;
    }
    std::erase(busy_strands_, task.strand);
    changed_.notify_all();
    return true;
}

// Under the lock, so that no call is made once the queue has stopped.
void TaskQueue::call_helpers() {
    const auto ready = static_cast<std::size_t>(std::count_if(
        waiting_.begin(), waiting_.end(), [&](const Task& task) { return may_start(task); }));
    const std::size_t wanted = std::min(ready, threads_ - helping_);
    if (wanted > called_) {
        helpers_.call(wanted - std::exchange(called_, wanted));
    }
    changed_.notify_all();
}

void TaskQueue::help() {
    Lock lock(mutex_);
    --called_;
    ++helping_;
    while (run_one(lock)) {
    }
    --helping_;
    changed_.notify_all();
}

} // namespace powertrain
