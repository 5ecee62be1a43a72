#include "runtime/slot.hpp"

#include <algorithm>
#include <cstdint>

#include "runtime/context_state.hpp"
#include "runtime/transfer.hpp"
#include "support/arithmetic.hpp"
#include "support/parts.hpp"

namespace powertrain::runtime {
namespace {

constexpr std::size_t entry_alignment = 256;

Array view_of_bytes(const Array& bytes, std::size_t offset, const ArrayLayout& layout) {
    return Access::array(Access::buffer(bytes), {layout.dtype(), layout.shape()},
                         offset / size_of(layout.dtype()));
}

} // namespace

bool needs_no_slot(const Device& device, const Endpoint& endpoint) {
    const HostView* const view = endpoint.in_memory();
    return endpoint.on_device() != nullptr || endpoint.size() == 0 ||
           (device.shares_host_memory && view != nullptr && view->is_contiguous() &&
            reinterpret_cast<std::uintptr_t>(view->data()) % size_of(view->dtype()) == 0);
}

template <class Endpoints> void Slot::place(const Endpoints& endpoints) {
    const Device& device = context_.device();
    entries_.clear();
    std::vector<std::size_t> sizes;
    for (const Endpoint& endpoint : endpoints) {
        Entry& entry = entries_.emplace_back(Entry{endpoint});
        if (endpoint.on_device() != nullptr || endpoint.size() == 0) {
            continue;
        }
        if (endpoint.bytes() > device.max_allocation) {
            static_cast<void>(context_.empty(endpoint.dtype(), endpoint.shape())); // It says why.
        }
        entry.in_slot = packed_ || !needs_no_slot(device, endpoint);
        if (entry.in_slot) {
            if (sizes.empty() || round_up(sizes.back(), entry_alignment) + endpoint.bytes() >
                                     device.max_allocation) {
                sizes.push_back(0);
            }
            entry.block = sizes.size() - 1;
            entry.offset = round_up(sizes.back(), entry_alignment);
            sizes.back() = entry.offset + endpoint.bytes();
        }
    }
    blocks_.resize(std::max(blocks_.size(), sizes.size()));
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        Block& block = blocks_[index];
        if (std::max(block.device.bytes(), block.host.bytes()) < sizes[index]) {
            block = {};
            if (device.shares_host_memory) {
                block.host = HostArray(DType::u8, {sizes[index]});
            } else {
                block.device = context_.empty(DType::u8, {sizes[index]});
            }
        }
    }
}

template <class Move> std::vector<TaskQueue::Task> Slot::tasks_for_parts(const Move& move) const {
    std::size_t bytes = 0;
    for (const Entry& entry : entries_) {
        bytes += entry.in_slot ? entry.endpoint.bytes() : 0;
    }
    const std::size_t part_bytes = part_bytes_for(bytes);
    std::vector<TaskQueue::Task> tasks;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        const Entry& entry = entries_[index];
        if (entry.in_slot) {
            const auto move_part = std::make_shared<decltype(move(index))>(move(index));
            for (const Section& part : parts_of(entry.endpoint, part_bytes)) {
                tasks.push_back({[=] { (*move_part)(part); }, entry.endpoint.storage().strand});
            }
        }
    }
    return tasks;
}

std::vector<TaskQueue::Task> Slot::hold(const std::vector<Reader>& inputs) {
    place(inputs);
    const Queue& queue = *Access::state(context_).queue;
    return tasks_for_parts([&](std::size_t index) {
        return [&queue, reader = inputs[index], host = on_host(entries_[index]),
                device = on_device(entries_[index])](const Section& part) {
            host.size() > 0
                ? reader.read(part.origin, section_of<MutableHostView>(host, part))
                : upload_part(queue.uploads, reader, part.origin, section_of(device, part));
        };
    });
}

std::vector<TaskQueue::Task> Slot::hold(const std::vector<Writer>& outputs) {
    holds_outputs_ = true;
    place(outputs);
    const Queue& queue = *Access::state(context_).queue;
    return tasks_for_parts([&](std::size_t index) {
        return [&queue, writer = outputs[index], host = on_host(entries_[index]),
                device = on_device(entries_[index])](const Section& part) {
            host.size() > 0
                ? writer.write(part.origin, section_of<HostView>(host, part))
                : download_part(queue.downloads, section_of(device, part), writer, part.origin);
        };
    });
}

Array Slot::on_device(const Entry& entry) const {
    const Array& bytes = blocks_[entry.block].device;
    return bytes.size() == 0 ? Array() : view_of_bytes(bytes, entry.offset, entry.endpoint);
}

HostArray Slot::on_host(const Entry& entry) const {
    const auto bytes = std::make_shared<HostArray>(blocks_[entry.block].host);
    if (bytes->size() == 0) {
        return {};
    }
    return {{bytes, static_cast<std::byte*>(bytes->data()) + entry.offset},
            entry.endpoint.dtype(),
            entry.endpoint.shape()};
}

Array Slot::over_host_memory(const HostView& view, bool written) const {
    cl_int status = CL_SUCCESS;
    const cl::Buffer buffer(Access::state(context_).queue->context,
                            CL_MEM_USE_HOST_PTR | (written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY),
                            view.bytes(), const_cast<void*>(view.data()), &status);
    check(status, "share host memory with the device");
    return context_.wrap(buffer(), {view.dtype(), view.shape()});
}

std::vector<Array> Slot::lend_to_kernels() {
    std::vector<Array> blocks(blocks_.size());
    std::vector<Array> arrays;
    for (const Entry& entry : entries_) {
        const Endpoint& endpoint = entry.endpoint;
        if (endpoint.on_device() != nullptr) {
            arrays.push_back(*endpoint.on_device());
        } else if (endpoint.size() == 0) {
            arrays.push_back(context_.empty(endpoint.dtype(), endpoint.shape()));
        } else if (!entry.in_slot) {
            arrays.push_back(over_host_memory(*endpoint.in_memory(), holds_outputs_));
        } else {
            Array& block = blocks[entry.block];
            if (const Block& held = blocks_[entry.block]; block.size() == 0) {
                block = held.host.size() > 0 ? over_host_memory(held.host, true) : held.device;
            }
            arrays.push_back(view_of_bytes(block, entry.offset, endpoint));
        }
    }
    return arrays;
}

// A driver may work on a copy of the host's memory; a mapping is what brings that back.
void Slot::take_back(std::span<const Array> outputs) const {
    const Queue& queue = *Access::state(context_).queue;
    for (std::size_t index = 0; queue.device.shares_host_memory && index < outputs.size();
         ++index) {
        const Array& out = outputs[index];
        if (entries_[index].endpoint.on_device() == nullptr && out.size() > 0) {
            const cl::Buffer& memory = Access::buffer(out)->memory;
            cl_int status = CL_SUCCESS;
            void* const start = queue.commands.enqueueMapBuffer(
                memory, CL_FALSE, CL_MAP_READ, out.offset() * size_of(out.dtype()), out.bytes(),
                nullptr, nullptr, &status);
            check(status, "fetch a result");
            check(queue.commands.enqueueUnmapMemObject(memory, start), "fetch a result");
        }
    }
}

std::shared_ptr<const void> Slot::lent_memory() const {
    if (!context_.device().shares_host_memory) {
        return nullptr;
    }
    return std::make_shared<std::pair<std::vector<Block>, std::vector<Entry>>>(blocks_, entries_);
}

} // namespace powertrain::runtime
