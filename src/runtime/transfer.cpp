#include "runtime/transfer.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "runtime/context_state.hpp"
#include "runtime/loans.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"
#include "support/parts.hpp"

namespace powertrain {
namespace runtime {
namespace {

/// Below this, the driver's own copy is as fast as ours.
constexpr std::size_t smallest_shared_transfer = std::size_t{1} << 20U;

enum class Direction { to_device, to_host };

Queue& queue_of(const Array& array) {
    return *Access::buffer(array)->queue;
}

/// It holds no Queue, so that a Queue can hold it.
std::shared_ptr<void> map_pinned(const Queue& queue, std::size_t bytes) {
    if (queue.device.shares_host_memory || bytes > queue.device.max_allocation) {
        return nullptr;
    }
    cl_int status = CL_SUCCESS;
    const cl::Buffer buffer(queue.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                            nullptr, &status);
    if (status != CL_SUCCESS) {
        return nullptr;
    }
    // The Context's own queue would first wait for its kernels.
    void* const memory = queue.uploads.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                        0, bytes, nullptr, nullptr, &status);
    if (status != CL_SUCCESS) {
        return nullptr;
    }
    return {memory, [commands = queue.uploads, buffer](void* start) {
                commands.enqueueUnmapMemObject(buffer, start);
                commands.flush();
            }};
}

HostArray staging_for(const Array& part) {
    Queue& queue = queue_of(part);
    // Few sizes, so that blocks are found again.
    const std::size_t bytes = round_up(
        part.bytes(), std::max(std::bit_floor(part.bytes()) / 4, smallest_shared_transfer));
    const auto allocate = [&]() -> std::shared_ptr<void> {
        if (std::shared_ptr<void> pinned = map_pinned(queue, bytes)) {
            return pinned;
        }
        const auto plain = std::make_shared<HostArray>(DType::u8, Shape{bytes});
        return {plain, plain->data()};
    };
    return {queue.staging.take(bytes, allocate), part.dtype(), part.shape()};
}

bool is_pinned(Queue& queue, const HostView& view) {
    const auto* const start = static_cast<const std::byte*>(view.data());
    const std::lock_guard lock(queue.pinned_mutex);
    const auto after = queue.pinned_ranges.upper_bound(start);
    return view.is_contiguous() && after != queue.pinned_ranges.begin() &&
           start + view.bytes() <= std::prev(after)->second;
}

/// Where the endpoint has that part, if the device can reach it there. Else null.
void* pinned_start(const Endpoint& endpoint, const Shape& origin, const Array& part) {
    if (endpoint.in_memory() == nullptr) {
        return nullptr;
    }
    const HostView view = section_of(*endpoint.in_memory(), {origin, part.shape()});
    return is_pinned(queue_of(part), view) ? const_cast<void*>(view.data()) : nullptr;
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

cl_int enqueue_rows(const cl::CommandQueue& commands, Direction direction, const cl::Buffer& memory,
                    const Rows& rows, void* host, cl::Event* event) {
    const std::array<std::size_t, 3> origin{rows.start % rows.pitch, rows.start / rows.pitch, 0};
    const std::array<std::size_t, 3> region{rows.length, rows.count, 1};
    if (direction == Direction::to_device) {
        return rows.count == 1
                   ? commands.enqueueWriteBuffer(memory, CL_FALSE, rows.start, rows.length, host,
                                                 nullptr, event)
                   : commands.enqueueWriteBufferRect(memory, CL_FALSE, origin, {}, region,
                                                     rows.pitch, 0, 0, 0, host, nullptr, event);
    }
    return rows.count == 1
               ? commands.enqueueReadBuffer(memory, CL_FALSE, rows.start, rows.length, host,
                                            nullptr, event)
               : commands.enqueueReadBufferRect(memory, CL_FALSE, origin, {}, region, rows.pitch, 0,
                                                0, 0, host, nullptr, event);
}

/// `host` has the elements in C order.
void move_and_wait(const cl::CommandQueue& commands, Direction direction, const Array& array,
                   void* host) {
    const std::optional<Rows> rows = as_rows(array);
    if (!rows) {
        for (std::size_t index = 0; index < array.extent(0); ++index) {
            const Array inner = array.select(0, index);
            move_and_wait(commands, direction, inner,
                          static_cast<std::byte*>(host) + index * inner.bytes());
        }
        return;
    }
    const char* const action =
        direction == Direction::to_device ? "copy to the device" : "copy from the device";
    Queue& queue = queue_of(array);
    cl::Event done;
    check(enqueue_rows(commands, direction, Access::buffer(array)->memory, *rows, host, &done),
          action);
    if (cl::Event* const timed = commands() == queue.commands() ? queue.timing_event() : nullptr) {
        *timed = done;
    }
    check(commands.flush(), action);
    queue.check_wait(done.wait(), action);
}

/// Where memory is shared, the driver would copy on one core.
void copy_through_mapping(Direction direction, const Array& array, const MutableHostView& host) {
    Queue& queue = queue_of(array);
    const cl::Buffer& memory = Access::buffer(array)->memory;
    const bool up = direction == Direction::to_device;
    cl_int status = CL_SUCCESS;
    void* const start = queue.commands.enqueueMapBuffer(
        memory, CL_TRUE, up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
        array.offset() * size_of(array.dtype()), array.bytes(), nullptr, queue.timing_event(),
        &status);
    queue.check_wait(status, "reach the device's memory");
    const MutableHostView mapped(start, array);
    Writer(up ? mapped : host).write_all(up ? host : mapped);
    check(queue.commands.enqueueUnmapMemObject(memory, start, nullptr, queue.timing_event()),
          "release the device's memory");
}

void transfer(Direction direction, const Array& array, const MutableHostView& host) {
    if (array.size() == 0) {
        return;
    }
    Queue& queue = queue_of(array);
    wait_for_borrower(*Access::buffer(array));
    const bool large = host.bytes() >= smallest_shared_transfer;
    const bool discrete = !queue.device.shares_host_memory;
    if (large && queue.device.shares_host_memory && array.is_contiguous()) {
        copy_through_mapping(direction, array, host);
        return;
    }
    const bool brief = direction == Direction::to_device && host.bytes() <= largest_brief_upload;
    if (host.is_contiguous() && (!large || !discrete || brief || is_pinned(queue, host))) {
        move_and_wait(queue.commands, direction, array, host.data());
        return;
    }
    if (direction == Direction::to_host) {
        // One thread waits for the kernels, not all.
        queue.finish();
    }
    const Writer endpoint(host);
    const std::vector<Section> parts = parts_of(endpoint, part_bytes_for(host.bytes()));
    parallel_for(parts.size(), [&](std::size_t index) {
        const Array part = section_of(array, parts[index]);
        direction == Direction::to_device
            ? upload_part(queue.commands, host, parts[index].origin, part)
            : download_part(queue.commands, part, endpoint, parts[index].origin);
    });
}

} // namespace

void upload_part(const cl::CommandQueue& commands, const Reader& source, const Shape& origin,
                 const Array& part) {
    if (void* const pinned = pinned_start(source, origin, part)) {
        move_and_wait(commands, Direction::to_device, part, pinned);
        return;
    }
    const HostArray staging = staging_for(part);
    source.read(origin, staging);
    move_and_wait(commands, Direction::to_device, part, staging.data());
}

void download_part(const cl::CommandQueue& commands, const Array& part, const Writer& out,
                   const Shape& origin) {
    if (void* const pinned = pinned_start(out, origin, part)) {
        move_and_wait(commands, Direction::to_host, part, pinned);
        return;
    }
    const HostArray staging = staging_for(part);
    move_and_wait(commands, Direction::to_host, part, staging.data());
    out.write(origin, staging);
}

std::shared_ptr<void> allocate_pinned(const std::shared_ptr<Queue>& queue, std::size_t bytes) {
    std::shared_ptr<void> mapped = map_pinned(*queue, bytes);
    if (!mapped) {
        return nullptr;
    }
    auto* const memory = static_cast<std::byte*>(mapped.get());
    std::shared_ptr<void> owner(memory, [queue, mapped](std::byte* start) mutable {
        const std::lock_guard lock(queue->pinned_mutex);
        queue->pinned_ranges.erase(start);
        mapped.reset();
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
    const auto allocate = [&]() -> std::shared_ptr<void> {
        const auto fresh = std::make_shared<HostArray>(dtype(), shape());
        return {fresh, fresh->data()};
    };
    // Faulting in fresh pages takes longer than filling them.
    const bool pooled = bytes() >= 8 * runtime::smallest_shared_transfer;
    HostArray host(pooled ? runtime::queue_of(*this).results.take(bytes(), allocate) : allocate(),
                   dtype(), shape());
    download_into(host);
    return host;
}

} // namespace powertrain
