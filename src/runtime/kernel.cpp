#include <algorithm>
#include <optional>

#include <powertrain/program.hpp>

#include "runtime/built_program.hpp"
#include "runtime/context_state.hpp"
#include "runtime/loans.hpp"
#include "support/arithmetic.hpp"
#include "support/stopwatch.hpp"

namespace powertrain {
namespace runtime {
namespace {

void set_arguments(BuiltKernel& kernel, std::span<const KernelArgument> arguments) {
    std::size_t given = 0;
    for (const KernelArgument& argument : arguments) {
        given += argument.with_offset ? 2 : 1;
    }
    require(given == kernel.parameters, "kernel ", kernel.name, " takes ", kernel.parameters,
            " arguments, not ", given);
    cl_uint index = 0;
    const auto set = [&](std::size_t bytes, const void* value) {
        const cl_int status = kernel.handle.setArg(index, bytes, value);
        if (status != CL_SUCCESS) {
            throw_status(status, concat("pass ", bytes, " bytes as argument ", index,
                                        " (from 0) of kernel ", kernel.name));
        }
        ++index;
    };
    for (const KernelArgument& argument : arguments) {
        if (argument.array == nullptr) {
            set(argument.bytes, argument.value);
            continue;
        }
        const Array& array = *argument.array;
        const auto& buffer = Access::buffer(array);
        require(!buffer || buffer->queue == kernel.queue, kernel.name,
                ": an array belongs to another Context");
        require(argument.with_offset || (array.offset() == 0 && array.is_contiguous()), kernel.name,
                ": argument ", index, " is a view; pass it as WithOffset, with its strides");
        cl_mem memory = array.buffer();
        set(sizeof(cl_mem), &memory);
        if (argument.with_offset) {
            const cl_ulong offset = array.offset();
            set(sizeof offset, &offset);
        }
    }
}

void enqueue(const BuiltKernel& kernel, const cl::NDRange& offset, const cl::NDRange& items,
             const cl::NDRange& group) {
    Queue& queue = *kernel.queue;
    const cl_int status = queue.launches.record(kernel.name, [&](cl::Event& event) {
        const auto stopwatch = queue.timing ? std::optional(Stopwatch{}) : std::nullopt;
        const cl_int enqueued = queue.commands.enqueueNDRangeKernel(kernel.handle, offset, items,
                                                                    group, nullptr, &event);
        if (stopwatch) {
            queue.launch_milliseconds += stopwatch->milliseconds();
        }
        if (cl::Event* const timed = queue.timing_event(kernel.name)) {
            *timed = event;
        }
        return enqueued;
    });
    if (queue.watched) {
        queue.commands.flush(); // Launches that are submitted together are timed together.
    }
    if (status != CL_SUCCESS) {
        throw_status(status, concat("launch kernel ", kernel.name, " on ", queue.device.name));
    }
}

} // namespace
} // namespace runtime

void Kernel::launch(const Range& items, std::span<const KernelArgument> arguments) const {
    const bool grouped = group_.x != 0;
    const Range step = grouped ? group_ : Range{};
    constexpr std::size_t longest = INT32_MAX;
    require(std::max({items.x, items.y, items.z}) <= longest, "kernel ", built_->name,
            ": each dimension of a launch takes from 0 to 2^31 - 1 work-items");
    const Range all{round_up(items.x, step.x), round_up(items.y, step.y),
                    round_up(items.z, step.z)};
    if (all.x == 0 || all.y == 0 || all.z == 0) {
        return;
    }
    // Whole planes if one fits in a launch, else bands of rows.
    constexpr std::size_t most_under_a_watchdog = std::size_t{1} << 24U;
    const std::size_t limit =
        std::min(built_->queue->max_launch_items,
                 built_->queue->watched && built_->ours ? most_under_a_watchdog : longest);
    const std::size_t rows = std::clamp(limit / all.x / step.z / step.y * step.y, step.y, all.y);
    const std::size_t planes = std::clamp(limit / all.x / rows / step.z * step.z, step.z, all.z);

    const std::lock_guard lock(built_->mutex);
    runtime::set_arguments(*built_, arguments);
    for (std::size_t z = 0; z < all.z; z += planes) {
        for (std::size_t y = 0; y < all.y; y += rows) {
            runtime::enqueue(*built_, {0, y, z},
                             {all.x, std::min(rows, all.y - y), std::min(planes, all.z - z)},
                             grouped ? cl::NDRange(step.x, step.y, step.z) : cl::NDRange());
        }
    }
    runtime::finish_if_lent(*built_->queue);
}

Kernel Kernel::with_group(const Range& group) const {
    const Device& device = built_->queue->device;
    const auto& most = device.max_group_extents;
    const bool fits = group.x <= most[0] && group.y <= most[1] && group.z <= most[2] &&
                      group.x * group.y * group.z <= device.max_group;
    require(fits && group.x * group.y * group.z != 0, "kernel ", built_->name, ": a group of ",
            group.x, " x ", group.y, " x ", group.z, " is not possible on ", device.name,
            ", which allows 1 to ", device.max_group, " work-items");
    return runtime::Access::kernel(built_, group);
}

} // namespace powertrain
