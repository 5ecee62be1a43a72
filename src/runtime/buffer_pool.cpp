#include "runtime/buffer_pool.hpp"

#include <algorithm>

#include "runtime/driver_quirks.hpp"
#include "runtime/queue.hpp"
#include "support/text.hpp"

namespace powertrain::runtime {
namespace {

/// Bounds the search. A buffer that falls off the list is freed with its last array.
constexpr std::size_t most_tracked_buffers = 256;
constexpr std::size_t idle_allowance = std::size_t{16} << 20U;

bool is_idle(const std::shared_ptr<Buffer>& buffer) {
    return buffer.use_count() == 1;
}

} // namespace

BufferPool::BufferPool(std::shared_ptr<Queue> queue)
    : queue_(std::move(queue)), reuse_(!is_simulator(queue_->device)) {}

std::shared_ptr<Buffer> BufferPool::take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto best = buffers_.end();
    for (auto buffer = buffers_.begin(); buffer != buffers_.end(); ++buffer) {
        const std::size_t size = (*buffer)->owned_bytes;
        if (size >= bytes && size / 2 <= bytes && is_idle(*buffer) &&
            (best == buffers_.end() || size <= (*best)->owned_bytes)) {
            best = buffer;
        }
    }
    if (best != buffers_.end()) {
        std::rotate(best, best + 1, buffers_.end());
        return buffers_.back();
    }
    std::shared_ptr<Buffer> buffer = allocate(bytes);
    if (reuse_) {
        if (buffers_.size() == most_tracked_buffers) {
            buffers_.erase(buffers_.begin());
        }
        buffers_.push_back(buffer);
    }
    return buffer;
}

std::shared_ptr<Buffer> BufferPool::allocate(std::size_t bytes) {
    const Device& device = queue_->device;
    if (bytes > device.max_allocation) {
        throw OutOfMemory(concat("an array of ", format_bytes(bytes), " is larger than the ",
                                 format_bytes(device.max_allocation), " that ", device.name,
                                 " can hold in one allocation"));
    }
    const std::size_t in_use = queue_->allocated_bytes - idle_bytes();
    if (in_use + bytes > device.memory) {
        throw OutOfMemory(concat("out of device memory: ", format_bytes(bytes),
                                 " more are needed, "
                                 "and ",
                                 format_bytes(in_use), " of the ", format_bytes(device.memory),
                                 " of ", device.name, " are in use"));
    }
    // Twice the peak lets a chain of steps with different needs all find their buffers again.
    peak_in_use_ = std::max(peak_in_use_, in_use + bytes);
    release_idle_above(std::min(2 * peak_in_use_ + idle_allowance, device.memory) - bytes);

    cl_int status = CL_SUCCESS;
    // NVIDIA allocates on first use, so there a failure surfaces in that transfer or launch.
    // Forcing it here with clEnqueueMigrateMemObjects crashes that driver on a second thread.
    cl::Buffer memory(queue_->context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status != CL_SUCCESS) {
        release_idle_above(0);
        check(queue_->commands.finish(), "wait for the device");
        memory = cl::Buffer(queue_->context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    }
    if (status != CL_SUCCESS) {
        throw_status(status, concat("allocate ", format_bytes(bytes), " on ", device.name));
    }
    auto buffer = std::make_shared<Buffer>();
    buffer->queue = queue_;
    buffer->root = memory();
    buffer->memory = std::move(memory);
    buffer->owned_bytes = bytes;
    queue_->allocated_bytes += bytes;
    ++allocations_;
    return buffer;
}

std::size_t BufferPool::idle_bytes() const {
    std::size_t bytes = 0;
    for (const auto& buffer : buffers_) {
        bytes += is_idle(buffer) ? buffer->owned_bytes : 0;
    }
    return bytes;
}

void BufferPool::release_idle_above(std::size_t total_bytes) {
    for (auto buffer = buffers_.begin();
         buffer != buffers_.end() && queue_->allocated_bytes > total_bytes;) {
        buffer = is_idle(*buffer) ? buffers_.erase(buffer) : buffer + 1;
    }
}

MemoryUsage BufferPool::usage() {
    const std::lock_guard lock(mutex_);
    const std::size_t idle = idle_bytes();
    return {.in_use = queue_->allocated_bytes - idle, .idle = idle, .allocations = allocations_};
}

void BufferPool::trim() {
    const std::lock_guard lock(mutex_);
    release_idle_above(0);
    peak_in_use_ = queue_->allocated_bytes;
}

} // namespace powertrain::runtime
