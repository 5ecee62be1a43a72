#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <powertrain/context.hpp>

#include "support/task_queue.hpp"

namespace powertrain::runtime {

/// Whether kernels can use the elements where they are.
bool needs_no_slot(const Device& device, const Endpoint& endpoint);

/// Room for the inputs, or for the outputs, of one piece after another. It is device memory, or on
/// a device that shares the host's memory, host memory that kernels use in place.
class Slot {
public:
    /// If `packed`, all that is not on the device lies in the slot, even what could stay put.
    Slot(Context context, bool packed) : context_(std::move(context)), packed_(packed) {}

    /// Return the tasks that fill the slot, or empty it. They keep alive what they use.
    std::vector<TaskQueue::Task> hold(const std::vector<Reader>& inputs);
    std::vector<TaskQueue::Task> hold(const std::vector<Writer>& outputs);

    /// What is held, for kernels: once inputs are filled, and before outputs are emptied.
    std::vector<Array> lend_to_kernels();
    /// Enqueues what makes the kernels' results visible to the tasks.
    void take_back(std::span<const Array> outputs) const;

    /// The host memory that lent arrays use, for as long as kernels may.
    [[nodiscard]] std::shared_ptr<const void> lent_memory() const;

private:
    struct Block {
        Array device;
        HostArray host;
    };

    struct Entry {
        Endpoint endpoint;
        bool in_slot = false;
        std::size_t block = 0;
        /// In bytes.
        std::size_t offset = 0;
    };

    template <class Endpoints> void place(const Endpoints& endpoints);
    template <class Move> std::vector<TaskQueue::Task> tasks_for_parts(const Move& move) const;
    [[nodiscard]] Array on_device(const Entry& entry) const;
    [[nodiscard]] HostArray on_host(const Entry& entry) const;
    [[nodiscard]] Array over_host_memory(const HostView& view, bool written) const;

    Context context_;
    bool packed_;
    bool holds_outputs_ = false;
    std::vector<Block> blocks_;
    std::vector<Entry> entries_;
};

} // namespace powertrain::runtime
