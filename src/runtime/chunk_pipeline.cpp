#include "runtime/chunk_pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace powertrain::runtime {
namespace {

/// How many chunks each stage has finished, and the first failure.
class ChunkSchedule {
public:
    /// Runs `stage` on each chunk once `is_ready(chunk)`, counting in `finished`.
    template <class Ready, class Stage>
    void run(std::size_t chunks, std::size_t& finished, Ready is_ready, Stage stage) {
        std::unique_lock lock(mutex_);
        while (finished < chunks) {
            const std::size_t chunk = finished;
            changed_.wait(lock, [&] { return failure_ || is_ready(chunk); });
            if (failure_) {
                return;
            }
            lock.unlock();
            try {
                stage(chunk);
            } catch (...) {
                fail(std::current_exception());
                return;
            }
            lock.lock();
            ++finished;
            changed_.notify_all();
        }
    }

    void fail(std::exception_ptr error) {
        const std::lock_guard lock(mutex_);
        failure_ = failure_ ? failure_ : std::move(error);
        changed_.notify_all();
    }

    void rethrow_failure() const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

    std::size_t read = 0;
    std::size_t computed = 0;
    std::size_t written = 0;

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::exception_ptr failure_;
};

auto on_slot(const ChunkStages::Stage& stage) {
    return [&stage](std::size_t chunk) {
        if (stage) {
            stage(chunk, chunk % pipeline_slots);
        }
    };
}

} // namespace

void run_chunks(std::size_t chunks, const ChunkStages& stages, const Progress& progress) {
    const auto report = [&](std::size_t done) {
        if (progress) {
            progress(done, chunks);
        }
    };
    ChunkSchedule schedule;
    const auto can_read = [&](std::size_t chunk) {
        return chunk < schedule.computed + pipeline_slots;
    };
    const auto can_compute = [&](std::size_t chunk) {
        return chunk < schedule.read && chunk < schedule.written + pipeline_slots;
    };
    const auto can_write = [&](std::size_t chunk) { return chunk < schedule.computed; };
    {
        std::jthread reader;
        std::jthread writer;
        try {
            reader = std::jthread(
                [&] { schedule.run(chunks, schedule.read, can_read, on_slot(stages.read)); });
            writer = std::jthread(
                [&] { schedule.run(chunks, schedule.written, can_write, on_slot(stages.write)); });
        } catch (...) {
            schedule.fail(std::current_exception());
        }
        schedule.run(chunks, schedule.computed, can_compute, [&](std::size_t chunk) {
            report(chunk);
            on_slot(stages.compute)(chunk);
        });
    }
    schedule.rethrow_failure();
    report(chunks);
}

} // namespace powertrain::runtime
