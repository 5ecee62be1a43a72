#include <algorithm>
#include <bit>

#include "runtime/array_checks.hpp"
#include "runtime/builtin_kernel.hpp"
#include "runtime/context_state.hpp"
#include "runtime/loans.hpp"
#include "runtime/queue.hpp"
#include "support/arithmetic.hpp"
#include "support/host_copy.hpp"
#include "support/joint_layout.hpp"

namespace powertrain {
namespace runtime {
namespace {

/// Bytes in one driver command, or units in one launch row: some drivers count in 32 bits.
constexpr std::size_t longest_command = std::size_t{1} << 30U;

Queue& queue_for(const Context& context, const Array& array) {
    Queue& queue = *Access::state(context).queue;
    require(Access::buffer(array)->queue.get() == &queue, "an array belongs to another Context");
    wait_for_borrower(*Access::buffer(array));
    return queue;
}

void copy_dense(Queue& queue, const Array& source, const Array& out) {
    const std::size_t element = size_of(out.dtype());
    for (std::size_t done = 0; done < out.bytes(); done += longest_command) {
        check(queue.commands.enqueueCopyBuffer(
                  Access::buffer(source)->memory, Access::buffer(out)->memory,
                  source.offset() * element + done, out.offset() * element + done,
                  std::min(longest_command, out.bytes() - done), nullptr, queue.timing_event()),
              "copy on the device");
    }
    finish_if_lent(queue);
}

/// The most bytes, up to 16, that every run of both views is aligned to and a multiple of.
std::size_t widest_unit(const JointLayout& layout, const Array& source, const Array& out) {
    const std::size_t element = size_of(out.dtype());
    if (!layout.has_dense_runs()) {
        return element;
    }
    std::ptrdiff_t steps = layout.extents[0];
    for (std::size_t axis = 1; axis < layout.rank; ++axis) {
        steps |= layout.source_strides[axis] | layout.target_strides[axis];
    }
    const std::size_t bits = 16 | static_cast<std::size_t>(steps) * element |
                             row_alignment(source, 0) | row_alignment(out, 0);
    return std::max(bits & -bits, element);
}

void copy_strided(const Context& context, const Array& source, const Array& out) {
    const JointLayout layout(source, out);
    const std::size_t unit = widest_unit(layout, source, out);
    const std::size_t per_unit = unit / size_of(out.dtype());
    std::array<cl_ulong, 8> extents{};
    std::array<cl_ulong, 8> source_strides{};
    std::array<cl_ulong, 8> target_strides{};
    for (std::size_t axis = 0; axis < max_rank; ++axis) {
        extents[axis] = layout.extents[axis];
        source_strides[axis] = layout.source_strides[axis] / (axis == 0 ? 1 : per_unit);
        target_strides[axis] = layout.target_strides[axis] / (axis == 0 ? 1 : per_unit);
    }
    const std::size_t columns = extents[0] / per_unit;
    const std::size_t rows = out.size() / extents[0];
    const std::size_t rows_per_plane = std::min<std::size_t>(rows, 1U << 18U);

    constexpr std::array unit_types{"uchar", "ushort", "uint", "uint2", "uint4"};
    const Kernel kernel = builtin_kernel(context, "common/strided_copy.cl", "strided_copy",
                                         {{"UNIT", unit_types[std::countr_zero(unit)]}},
                                         columns < 32 ? Range{4, 64} : Range{64, 4});
    const std::size_t most_columns = longest_command / kernel.group().y;
    for (std::size_t first = 0; first < columns; first += most_columns) {
        extents[0] = std::min(most_columns, columns - first);
        kernel({extents[0], rows_per_plane, ceil_div(rows, rows_per_plane)}, source.buffer(),
               source.offset() / per_unit + first * source_strides[0], out.buffer(),
               out.offset() / per_unit + first * target_strides[0], extents, source_strides,
               target_strides, rows, rows_per_plane);
    }
}

} // namespace
} // namespace runtime

void copy_into(const Context& context, const Array& source, const Array& out) {
    require_layout("copy: the output", out, source.dtype(), source.shape());
    if (source.size() == 0 || runtime::same_view(source, out)) {
        return;
    }
    require(!runtime::may_overlap(source, out), "copy: the output overlaps the source");
    runtime::queue_for(context, source);
    runtime::Queue& queue = runtime::queue_for(context, out);
    if (source.is_contiguous() && out.is_contiguous()) {
        runtime::copy_dense(queue, source, out);
    } else {
        runtime::copy_strided(context, source, out);
    }
}

Array contiguous(const Context& context, const Array& array) {
    if (array.is_contiguous()) {
        return array;
    }
    Array copy = context.empty(array.dtype(), array.shape());
    copy_into(context, array, copy);
    return copy;
}

void fill(const Context& context, const Array& array, double value) {
    if (array.size() == 0) {
        return;
    }
    // NVIDIA's own fill faults at offsets that need more than 32 bits.
    const std::size_t element = size_of(array.dtype());
    if (!array.is_contiguous() || array.offset() * element + array.bytes() > INT32_MAX) {
        const Array one = context.empty(array.dtype(), {});
        fill(context, one, value);
        const ArrayLayout repeated(array.dtype(), array.shape(), Strides{});
        copy_into(context, runtime::Access::array(runtime::Access::buffer(one), repeated, 0),
                  array);
        return;
    }
    std::uint64_t pattern = 0;
    convert_into(HostView(&value, {}), {&pattern, ArrayLayout(array.dtype(), {})});
    runtime::Queue& queue = runtime::queue_for(context, array);
    cl::Event* const timed = queue.timing_event();
    runtime::check(clEnqueueFillBuffer(queue.commands(), array.buffer(), &pattern, element,
                                       array.offset() * element, array.bytes(), 0, nullptr,
                                       timed != nullptr ? &(*timed)() : nullptr),
                   "fill an array");
    runtime::finish_if_lent(queue);
}

} // namespace powertrain
