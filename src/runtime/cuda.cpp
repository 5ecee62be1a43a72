#include <powertrain/interop/cuda.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

#include "runtime/array_checks.hpp"
#include "runtime/context_state.hpp"
#include "runtime/cuda_memory.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/loans.hpp"
#include "support/require.hpp"

namespace powertrain::cuda {
namespace {

namespace cu = runtime::cu;
using runtime::Access;

constexpr std::string_view copying_on_card = "copy between CUDA's memory and an array";

/// The axes from the one with the shortest stride outwards.
std::vector<std::size_t> axes_by_stride(const ArrayLayout& layout) {
    std::vector<std::size_t> axes(layout.rank());
    std::iota(axes.rbegin(), axes.rend(), 0);
    std::stable_sort(axes.begin(), axes.end(), [&](std::size_t one, std::size_t other) {
        return layout.stride(one) < layout.stride(other);
    });
    return axes;
}

/// The same order in memory, without gaps.
ArrayLayout without_gaps(const ArrayLayout& layout) {
    Strides strides{};
    std::size_t step = 1;
    for (const std::size_t axis : axes_by_stride(layout)) {
        strides[axis] = static_cast<std::ptrdiff_t>(step);
        step *= layout.extent(axis);
    }
    return {layout.dtype(), layout.shape(), strides};
}

/// An axis of a copy between a tensor with gaps and its dense twin. Steps are in bytes.
struct CopiedAxis {
    std::size_t extent;
    std::size_t from_step;
    std::size_t to_step;
};

void copy_blocks(cu::RowCopy block, std::span<const CopiedAxis> outer, Stream stream) {
    if (outer.empty()) {
        cu::check(block.rows == 1
                      ? cu::copy(block.to.device, block.from.device, block.row_bytes, stream)
                      : cu::copy_rows(&block, stream),
                  copying_on_card);
        return;
    }
    for (std::size_t index = 0; index < outer[0].extent; ++index) {
        copy_blocks(block, outer.subspan(1), stream);
        block.from.device += outer[0].from_step;
        block.to.device += outer[0].to_step;
    }
}

/// Both layouts have their axes in the order of `order`'s. One command moves equally spaced runs.
void copy_and_wait(cu::Address from, const ArrayLayout& source, cu::Address to,
                   const ArrayLayout& target, const ArrayLayout& order, Stream stream) {
    const std::size_t element = size_of(source.dtype());
    std::vector<CopiedAxis> axes{{element, 1, 1}};
    for (const std::size_t axis : axes_by_stride(order)) {
        const CopiedAxis next{source.extent(axis),
                              static_cast<std::size_t>(source.stride(axis)) * element,
                              static_cast<std::size_t>(target.stride(axis)) * element};
        CopiedAxis& last = axes.back();
        if (next.extent == 1 || (next.from_step == last.extent * last.from_step &&
                                 next.to_step == last.extent * last.to_step)) {
            last.extent *= next.extent;
        } else {
            axes.push_back(next);
        }
    }
    const std::size_t run = axes[0].extent;
    axes[0] = {1, run, run};
    const auto rows_in_one_command = [&](const CopiedAxis& axis) {
        const bool possible = std::min(axis.from_step, axis.to_step) >= run &&
                              std::max(axis.from_step, axis.to_step) <= INT32_MAX;
        return possible ? axis.extent : 0;
    };
    std::iter_swap(axes.begin(),
                   std::max_element(axes.begin(), axes.end(), [&](auto& one, auto& other) {
                       return rows_in_one_command(one) < rows_in_one_command(other);
                   }));
    copy_blocks({.from = {.device = from, .pitch = axes[0].from_step},
                 .to = {.device = to, .pitch = axes[0].to_step},
                 .row_bytes = run,
                 .rows = axes[0].extent},
                std::span(axes).subspan(1), stream);
    cu::check(cu::wait_for_stream(stream), copying_on_card);
}

cu::Address checked_address(const Context& context, const void* data, const ArrayLayout& layout) {
    for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
        require(layout.stride(axis) >= 0, "strides on the device cannot be negative");
    }
    const auto address = reinterpret_cast<cu::Address>(data);
    int ordinal = -1;
    require(cu::pointer_attribute(&ordinal, cu::pointer_device_ordinal, address) == 0,
            "the pointer is not to CUDA's memory");
    if (ordinal != ordinal_of(context)) {
        throw DeviceError(concat("the tensor is on CUDA's card ", ordinal,
                                 ", and the Context on card ", ordinal_of(context), " (",
                                 context.device().selector, ')'));
    }
    return address;
}

std::optional<Array> view_of_loan(runtime::CudaCard& card, cu::Address address,
                                  const ArrayLayout& layout) {
    const std::size_t element = size_of(layout.dtype());
    const std::lock_guard lock(card.mutex);
    const auto after = card.buffers.upper_bound(address);
    if (after == card.buffers.begin()) {
        return std::nullopt;
    }
    const std::shared_ptr<runtime::Buffer> buffer = std::prev(after)->second.lock();
    const std::size_t offset = address - std::prev(after)->first;
    const bool inside = buffer && buffer->loans > 0 && offset % element == 0 &&
                        offset + runtime::spanned_elements(layout) * element <= buffer->owned_bytes;
    return inside ? std::optional(Access::array(buffer, layout, offset / element)) : std::nullopt;
}

Array empty_with_strides(const Context& context, const ArrayLayout& layout) {
    const Array span = context.empty(layout.dtype(), {runtime::spanned_elements(layout)});
    return Access::array(Access::buffer(span), layout, 0);
}

/// Its first element, once our queue has done with it.
cu::Address settled_address(const Array& array, bool keep_content) {
    const cu::Address start = runtime::share_with_cuda(Access::buffer(array), keep_content);
    Access::buffer(array)->queue->finish();
    return start + array.offset() * size_of(array.dtype());
}

} // namespace

bool is_cuda_card(const Context& context) {
    return runtime::targets_ptx(context.device());
}

int ordinal_of(const Context& context) {
    return runtime::cuda_card(*Access::state(context).queue).ordinal;
}

std::shared_ptr<void> lend(const Array& array) {
    const std::shared_ptr<runtime::Buffer>& buffer = Access::buffer(array);
    if (!buffer) {
        return nullptr;
    }
    require(buffer->owned_bytes != 0, "lend: CUDA cannot reach a wrapped buffer; lend a copy");
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return runtime::start_loan(buffer, reinterpret_cast<void*>(settled_address(array, true)));
}

Array to_array(const Context& context, const void* data, const ArrayLayout& layout, Stream stream) {
    runtime::CudaCard& card = runtime::cuda_card(*Access::state(context).queue);
    if (layout.size() == 0) {
        return context.empty(layout.dtype(), layout.shape());
    }
    const runtime::OnCudaCard current(card);
    const cu::Address address = checked_address(context, data, layout);
    if (std::optional<Array> view = view_of_loan(card, address, layout)) {
        return *view; // Each use of it waits for CUDA.
    }
    // Short runs are slow to copy, so small gaps come along.
    const ArrayLayout span(layout.dtype(), {runtime::spanned_elements(layout)});
    const bool with_gaps = span.size() <= 4 * layout.size();
    Array copy = empty_with_strides(context, with_gaps ? layout : without_gaps(layout));
    const ArrayLayout& theirs = with_gaps ? span : layout;
    copy_and_wait(address, theirs, settled_address(copy, false), without_gaps(theirs), theirs,
                  stream);
    return copy;
}

void copy_into(const Context& context, const Array& source, void* data, const ArrayLayout& layout,
               Stream stream) {
    require_layout("copy: the CUDA tensor", layout, source.dtype(), source.shape());
    runtime::CudaCard& card = runtime::cuda_card(*Access::state(context).queue);
    if (layout.size() == 0) {
        return;
    }
    const runtime::OnCudaCard current(card);
    const cu::Address address = checked_address(context, data, layout);
    require(runtime::spanned_elements(layout) >= layout.size(),
            "copy: elements of the CUDA tensor share memory");
    const ArrayLayout dense = without_gaps(layout);
    const runtime::Buffer& buffer = *Access::buffer(source);
    Array staged = source;
    if (!dense.is_contiguous() || !source.is_contiguous() || buffer.owned_bytes == 0 ||
        buffer.loans > 0 || buffer.queue != Access::state(context).queue) {
        staged = empty_with_strides(context, dense);
        runtime::share_with_cuda(Access::buffer(staged), false);
        powertrain::copy_into(context, source, staged);
    }
    runtime::wait_for_borrower(*Access::buffer(staged));
    copy_and_wait(settled_address(staged, true), dense, address, layout, layout, stream);
}

} // namespace powertrain::cuda
