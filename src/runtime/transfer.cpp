#include "runtime/transfer.hpp"

#include <algorithm>
#include <optional>

#include "runtime/context_state.hpp"
#include "runtime/queue.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace powertrain {
namespace runtime {
namespace {

constexpr std::size_t staging_bytes = std::size_t{16} << 20U;
/// Below this, the driver's own staging is as fast as ours.
constexpr std::size_t smallest_staged_transfer = std::size_t{1} << 20U;

enum class Direction { to_device, to_host };

std::size_t slot_bytes(const Queue& queue) {
    return std::min(staging_bytes, queue.device.max_allocation);
}

void* map_pinned(const Queue& queue, std::size_t bytes, cl::Buffer& buffer, cl_int& status) {
    buffer = cl::Buffer(queue.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr,
                        &status);
    if (status != CL_SUCCESS) {
        return nullptr;
    }
    return queue.commands.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                           nullptr, nullptr, &status);
}

bool is_pinned(Queue& queue, const HostView& view) {
    const auto* const start = static_cast<const std::byte*>(view.data());
    const std::lock_guard lock(queue.pinned_mutex);
    const auto after = queue.pinned_ranges.upper_bound(start);
    return after != queue.pinned_ranges.begin() && start + view.bytes() <= std::prev(after)->second;
}

/// Equally spaced dense rows, in bytes: what one OpenCL command can move.
struct Rows {
    std::size_t start;
    std::size_t length;
    std::size_t count;
    std::size_t pitch;
};

std::optional<Rows> as_rows(const Array& array) {
    const std::size_t element = size_of(array.dtype());
    Rows rows{array.offset() * element, array.bytes(), 1, array.bytes()};
    for (std::size_t axis = 0; !array.is_contiguous(axis); ++axis) {
        if (array.extent(axis) > 1) {
            rows.count = array.extent(axis);
            rows.length /= rows.count;
            rows.pitch = static_cast<std::size_t>(array.stride(axis)) * element;
            const bool fits = array.is_contiguous(axis + 1) && rows.pitch >= rows.length;
            return fits ? std::optional(rows) : std::nullopt;
        }
    }
    return rows;
}

void enqueue_rows(Direction direction, const Array& array, const Rows& rows, void* host,
                  cl_bool blocking, cl::Event* event) {
    const Buffer& buffer = *Access::buffer(array);
    const cl::CommandQueue& commands = buffer.queue->commands;
    const cl::Buffer& memory = buffer.memory;
    const std::array<std::size_t, 3> origin{rows.start % rows.pitch, rows.start / rows.pitch, 0};
    const std::array<std::size_t, 3> region{rows.length, rows.count, 1};
    if (direction == Direction::to_device) {
        check(rows.count == 1
                  ? commands.enqueueWriteBuffer(memory, blocking, rows.start, rows.length, host,
                                                nullptr, event)
                  : commands.enqueueWriteBufferRect(memory, blocking, origin, {}, region,
                                                    rows.pitch, 0, 0, 0, host, nullptr, event),
              "copy to the device");
    } else {
        check(rows.count == 1
                  ? commands.enqueueReadBuffer(memory, blocking, rows.start, rows.length, host,
                                               nullptr, event)
                  : commands.enqueueReadBufferRect(memory, blocking, origin, {}, region, rows.pitch,
                                                   0, 0, 0, host, nullptr, event),
              "copy from the device");
    }
}

std::size_t first_long_axis(const ArrayLayout& layout) {
    const Shape& shape = layout.shape();
    return std::find_if(shape.begin(), shape.end(), [](auto extent) { return extent > 1; }) -
           shape.begin();
}

/// One core cannot keep up with the bus.
void copy_on_several_cores(const HostView& source, const MutableHostView& target) {
    const std::size_t wanted_parts = source.bytes() / (staging_bytes / 8);
    if (wanted_parts < 2) {
        copy_into(source, target);
        return;
    }
    const std::size_t axis = first_long_axis(source);
    const std::size_t extent = source.extent(axis);
    const std::size_t parts = std::min(wanted_parts, extent);
    parallel_for(parts, [&](std::size_t part) {
        const std::size_t begin = extent * part / parts;
        const std::size_t end = extent * (part + 1) / parts;
        copy_into(source.slice(axis, begin, end), target.slice(axis, begin, end));
    });
}

/// Moves pieces through the queue's two pinned slots, so that the host's copy of one piece
/// overlaps the bus's transfer of the next.
class StagedTransfer {
public:
    StagedTransfer(Queue& queue, Direction direction)
        : queue_(queue), direction_(direction), lock_(queue.staging_mutex) {}

    void move(const Array& device, const MutableHostView& host) {
        const std::optional<Rows> rows = as_rows(device);
        if (rows && (device.bytes() <= slot_bytes(queue_) || device.size() == 1)) {
            move_piece(device, *rows, host);
            return;
        }
        const std::size_t axis = first_long_axis(device);
        const std::size_t extent = device.extent(axis);
        const std::size_t fitting = slot_bytes(queue_) / (device.bytes() / extent);
        const std::size_t step = rows ? std::max<std::size_t>(fitting, 1) : 1;
        for (std::size_t begin = 0; begin < extent; begin += step) {
            const std::size_t end = std::min(begin + step, extent);
            move(device.slice(axis, begin, end), host.slice(axis, begin, end));
        }
    }

    /// Hands over the last downloaded piece.
    void deliver() {
        if (arriving_slot_ != nullptr) {
            check(arriving_slot_->busy.wait(), "copy from the device");
            copy_on_several_cores({arriving_slot_->memory, {arriving_.dtype(), arriving_.shape()}},
                                  arriving_);
        }
    }

private:
    void move_piece(const Array& device, const Rows& rows, const MutableHostView& host) {
        StagingSlot& slot = free_slot();
        if (direction_ == Direction::to_device) {
            copy_on_several_cores(host, {slot.memory, {host.dtype(), host.shape()}});
        }
        slot.busy = cl::Event();
        enqueue_rows(direction_, device, rows, slot.memory, CL_FALSE, &slot.busy);
        check(queue_.commands.flush(), "start a copy");
        if (cl::Event* timed = queue_.timing_event()) {
            *timed = slot.busy;
        }
        if (direction_ == Direction::to_host) {
            deliver();
            arriving_slot_ = &slot;
            arriving_ = host;
        }
    }

    StagingSlot& free_slot() {
        StagingSlot& slot = queue_.staging[queue_.next_slot++ % queue_.staging.size()];
        cl_int status = CL_SUCCESS;
        if (slot.memory == nullptr) {
            slot.memory = map_pinned(queue_, slot_bytes(queue_), slot.buffer, status);
        } else if (slot.busy() != nullptr) {
            status = slot.busy.wait();
        }
        check(status, "prepare a copy");
        return slot;
    }

    Queue& queue_;
    Direction direction_;
    std::lock_guard<std::mutex> lock_;
    StagingSlot* arriving_slot_ = nullptr;
    MutableHostView arriving_;
};

void transfer(Direction direction, const Array& device, const MutableHostView& host) {
    if (device.size() == 0) {
        return;
    }
    Queue& queue = *Access::buffer(device)->queue;
    const std::optional<Rows> rows = as_rows(device);
    const bool staging_pays = queue.device.kind == DeviceKind::discrete_gpu &&
                              host.bytes() >= smallest_staged_transfer && !is_pinned(queue, host);
    if (rows && host.is_contiguous() && !staging_pays) {
        enqueue_rows(direction, device, *rows, host.data(), CL_TRUE, queue.timing_event());
        return;
    }
    StagedTransfer staged(queue, direction);
    staged.move(device, host);
    staged.deliver();
}

} // namespace

std::shared_ptr<void> allocate_pinned(const std::shared_ptr<Queue>& queue, std::size_t bytes) {
    if (queue->device.kind == DeviceKind::cpu || bytes > queue->device.max_allocation) {
        return nullptr;
    }
    cl::Buffer buffer;
    cl_int status = CL_SUCCESS;
    auto* const memory = static_cast<std::byte*>(map_pinned(*queue, bytes, buffer, status));
    if (status != CL_SUCCESS) {
        return nullptr;
    }
    std::shared_ptr<void> owner(memory, [queue, buffer](std::byte* start) {
        const std::lock_guard lock(queue->pinned_mutex);
        queue->pinned_ranges.erase(start);
        queue->commands.enqueueUnmapMemObject(buffer, start);
    });
    const std::lock_guard lock(queue->pinned_mutex);
    queue->pinned_ranges[memory] = memory + bytes;
    return owner;
}

} // namespace runtime

void Array::upload(const HostView& source) const {
    require_layout("upload: the source", source, dtype(), shape());
    runtime::transfer(runtime::Direction::to_device, *this,
                      {const_cast<void*>(source.data()), source});
}

void Array::download_into(const MutableHostView& out) const {
    require_layout("download: the output", out, dtype(), shape());
    runtime::transfer(runtime::Direction::to_host, *this, out);
}

HostArray Array::download() const {
    HostArray host(dtype(), shape());
    download_into(host);
    return host;
}

} // namespace powertrain
