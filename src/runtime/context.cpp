#include <powertrain/context.hpp>

#include <cstdio>

#include "runtime/array_checks.hpp"
#include "runtime/context_state.hpp"
#include "runtime/driver_checks.hpp"
#include "runtime/loans.hpp"
#include "runtime/queue.hpp"
#include "runtime/transfer.hpp"
#include "runtime/tuning_file.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace {

void print_warning(std::string_view message) {
    std::fputs(concat("powertrain: warning: ", message, '\n').c_str(), stderr);
}

template <class T> T buffer_property(const cl::Buffer& buffer, cl_mem_info name) {
    T value{};
    runtime::check(buffer.getInfo(name, &value), "inspect the buffer");
    return value;
}

} // namespace

runtime::ContextState::ContextState(std::shared_ptr<Queue> device_queue,
                                    const ContextOptions& options)
    : queue(std::move(device_queue)),
      on_warning(options.on_warning ? options.on_warning : print_warning), pool(queue),
      checks_driver(needs_driver_checks(queue->device)),
      tuning(load_tuning(queue->device, on_warning)) {}

Context::Context() : Context(ContextOptions{}) {}

Context::Context(std::string_view device)
    : Context(ContextOptions{.device = std::string(device)}) {}

Context::Context(const ContextOptions& options)
    : Context(std::make_shared<runtime::ContextState>(
          runtime::open_queue(find_device(options.device), 0), options)) {}

Context::Context(std::shared_ptr<runtime::ContextState> state) : state_(std::move(state)) {}

Context Context::adopt(cl_command_queue queue, const ContextOptions& options) {
    return Context(std::make_shared<runtime::ContextState>(runtime::adopt_queue(queue), options));
}

const Device& Context::device() const noexcept {
    return state_->queue->device;
}

cl_context Context::handle() const noexcept {
    return state_->queue->context();
}

cl_command_queue Context::queue() const noexcept {
    return state_->queue->commands();
}

Array Context::empty(DType dtype, const Shape& shape) const {
    const ArrayLayout layout(dtype, shape);
    if (layout.size() == 0) {
        return runtime::Access::array(nullptr, layout, 0);
    }
    std::shared_ptr<runtime::Buffer> buffer = state_->pool.take(layout.bytes());
    runtime::wait_for_borrower(*buffer);
    return runtime::Access::array(std::move(buffer), layout, 0);
}

Array Context::zeros(DType dtype, const Shape& shape) const {
    Array array = empty(dtype, shape);
    fill(*this, array, 0);
    return array;
}

Array Context::upload(const HostView& source) const {
    Array array = empty(source.dtype(), source.shape());
    array.upload(source);
    return array;
}

Array Context::wrap(cl_mem buffer, const ArrayLayout& layout, std::size_t offset) const {
    require(buffer != nullptr, "wrap: the buffer is null");
    const cl::Buffer memory(buffer, true);
    require(buffer_property<cl_context>(memory, CL_MEM_CONTEXT) == handle(),
            "wrap: the buffer belongs to another OpenCL context; adopt a queue of that one");
    for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
        require(layout.stride(axis) >= 0, "wrap: strides on the device cannot be negative");
    }
    const std::size_t held =
        buffer_property<std::size_t>(memory, CL_MEM_SIZE) / size_of(layout.dtype());
    const std::size_t spanned = runtime::spanned_elements(layout);
    require(offset <= held && spanned <= held - offset, "wrap: the buffer holds ", held, ' ',
            layout.dtype(), " elements, and the view needs ", spanned, " from element ", offset);

    auto wrapped = std::make_shared<runtime::Buffer>();
    wrapped->queue = state_->queue;
    wrapped->memory = memory;
    auto* const parent = buffer_property<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    wrapped->root = parent != nullptr ? parent : buffer;
    wrapped->origin = buffer_property<std::size_t>(memory, CL_MEM_OFFSET);
    const std::size_t address_bits =
        wrapped->alignment |
        reinterpret_cast<std::size_t>(buffer_property<void*>(memory, CL_MEM_HOST_PTR));
    wrapped->alignment = address_bits & -address_bits;
    return runtime::Access::array(std::move(wrapped), layout, offset);
}

HostArray Context::pinned(DType dtype, const Shape& shape) const {
    auto memory = runtime::allocate_pinned(state_->queue, ArrayLayout(dtype, shape).bytes());
    return memory ? HostArray(std::move(memory), dtype, shape) : HostArray(dtype, shape);
}

void Context::finish() const {
    state_->queue->finish();
}

MemoryUsage Context::memory_usage() const {
    return state_->pool.usage();
}

void Context::trim() const {
    {
        const std::lock_guard lock(state_->mutex);
        state_->tables.clear();
    }
    state_->pool.trim();
    state_->queue->staging.clear();
    state_->queue->results.clear();
}

void Context::warn(std::string_view message) const {
    state_->on_warning(message);
}

} // namespace powertrain
