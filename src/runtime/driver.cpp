#include "runtime/driver.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>

#include "runtime/context_state.hpp"
#include "runtime/queue.hpp"
#include "runtime/slot.hpp"
#include "support/parallel.hpp"

namespace powertrain::runtime {
namespace {

using Tasks = std::vector<TaskQueue::Task>;

/// One piece for each of filling, computing and moving over the bus, if there is one.
std::size_t ring_size(const Device& device) {
    return device.shares_host_memory ? 2 : 3;
}

/// One piece's place in the ring.
struct Stage {
    Stage(const Context& context, bool pack_inputs)
        : inputs(context, pack_inputs), outputs(context, false) {}

    Slot inputs;
    Slot outputs;
    std::vector<Writer> next_outputs;
    /// The slot for inputs goes to a later piece while kernels still read this one's.
    std::shared_ptr<const void> lent;
    /// Tasks that have yet to finish.
    std::atomic<std::size_t> unread = 0;
    std::atomic<std::size_t> unwritten = 0;
};

Tasks counted(Tasks tasks, std::atomic<std::size_t>& left) {
    left += tasks.size();
    for (TaskQueue::Task& task : tasks) {
        task.run = [run = std::move(task.run), &left] {
            run();
            --left;
        };
    }
    return tasks;
}

class Driver {
public:
    Driver(const Context& context, const DrivenJob& job)
        : job_(job), queue_(*Access::state(context).queue) {
        while (ring_.size() < std::min(ring_size(queue_.device), job.pieces)) {
            ring_.emplace_back(context, job.pack_inputs);
        }
    }

    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;

    ~Driver() {
        if (tasks_) {
            tasks_->stop();
        }
        if (!finished_) {
            queue_.commands.finish(); // Kernels may be using the caller's memory.
        }
    }

    void run() {
        report(0);
        start();
        for (std::size_t index = 0; index < job_.pieces; ++index) {
            Stage& stage = stage_of(index);
            tasks_->wait_until([&] { return stage.unread == 0 && stage.unwritten == 0; });
            if (index > 0) {
                report(index);
            }
            launch(index, stage);
        }
        for (const Stage& stage : ring_) {
            tasks_->wait_until([&] { return stage.unwritten == 0; });
        }
        finished_ = true;
        report(job_.pieces);
    }

private:
    Stage& stage_of(std::size_t index) { return ring_[index % ring_.size()]; }

    void report(std::size_t done) const {
        if (job_.progress) {
            job_.progress(done, job_.pieces);
        }
    }

    /// Gives the piece its slot, and returns the tasks that fill it.
    Tasks prepare(std::size_t index) {
        Stage& stage = stage_of(index);
        Piece piece = job_.piece(index);
        stage.next_outputs = std::move(piece.outputs);
        return counted(stage.inputs.hold(piece.inputs), stage.unread);
    }

    void start() {
        Tasks reads;
        for (std::size_t index = 0; index < ring_.size(); ++index) {
            const Tasks more = prepare(index);
            reads.insert(reads.end(), more.begin(), more.end());
        }
        // Waking threads would take longer than a small job does.
        std::size_t written = 0;
        for (const Writer& out : ring_.front().next_outputs) {
            written += out.bytes();
        }
        const bool small = job_.pieces == 1 && reads.size() <= 1 && written <= 512U << 10U;
        tasks_.emplace(small ? 0 : pool_threads());
        if (!queue_.device.shares_host_memory && !reads.empty()) {
            // Earlier kernels may still be using the buffers that the slots have taken over.
            queue_.finish();
        }
        tasks_->add(std::move(reads));
    }

    void launch(std::size_t index, Stage& stage) {
        Tasks following = counted(stage.outputs.hold(stage.next_outputs), stage.unwritten);
        const std::vector<Array> outputs = stage.outputs.lend_to_kernels();
        stage.lent = stage.inputs.lent_memory();
        job_.launch(index, stage.inputs.lend_to_kernels(), outputs);
        stage.outputs.take_back(outputs);
        if (index + ring_.size() < job_.pieces) {
            const Tasks reads = prepare(index + ring_.size());
            following.insert(following.end(), reads.begin(), reads.end());
        }
        if (!following.empty() || queue_.device.shares_host_memory) {
            after_kernels(std::move(following), stage);
        }
    }

    /// Queues the tasks once the device has done all that is enqueued so far.
    void after_kernels(Tasks following, Stage& stage) {
        cl::Event done;
        check(queue_.commands.enqueueMarkerWithWaitList(nullptr, &done), "mark a piece's end");
        check(queue_.commands.flush(), "start a piece");
        const auto pass = [this, done, following = std::move(following)] {
            queue_.check_wait(done.wait(), "run the kernels");
            tasks_->add(following);
        };
        tasks_->add(counted({{pass, this, true}}, stage.unwritten));
    }

    const DrivenJob& job_;
    Queue& queue_;
    std::deque<Stage> ring_;
    bool finished_ = false;
    std::optional<TaskQueue> tasks_;
};

} // namespace

void drive(const Context& context, const DrivenJob& job) {
    if (job.pieces > 0) {
        Driver(context, job).run();
    }
}

std::size_t held_copies(const Context& context) {
    // Over a bus, each part is also in pinned memory while it moves.
    return ring_size(context.device()) * (context.device().shares_host_memory ? 1 : 2);
}

MemoryBudget memory_budget(const Context& context, std::size_t memory) {
    constexpr std::size_t default_memory = std::size_t{512} << 20U;
    const Device& device = context.device();
    // Half of the device is left to the driver, the display and idle buffers.
    const std::size_t total = std::min(memory == 0 ? default_memory : memory, device.memory / 2);
    return {.total = total, .largest = std::min(total, device.max_allocation)};
}

std::size_t preferred_piece_bytes(std::size_t bytes) {
    constexpr std::size_t mebibyte = std::size_t{1} << 20U;
    const std::size_t most = std::clamp<std::size_t>(8 * host_threads(), 16, 128) * mebibyte;
    return std::clamp(bytes / 6, 8 * mebibyte, most);
}

} // namespace powertrain::runtime
