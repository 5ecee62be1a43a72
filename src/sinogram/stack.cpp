#include "sinogram/stack.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/array_checks.hpp"
#include "runtime/stream.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

StackExtents within_limits(std::string_view step, const Shape& shape, const StackExtents& extents) {
    require(shape.size() > 0, step, ": the input is empty: its shape is ", shape);
    require_within(step, "columns", extents.columns, max_columns);
    require_within(step, "angles", extents.angles, max_rows);
    require_within(step, "slices", extents.slices, max_rows);
    return extents;
}

} // namespace

StackExtents sinogram_extents(std::string_view step, const Shape& sinograms) {
    const std::size_t rank = sinograms.rank();
    require(rank == 2 || rank == 3, step,
            ": expected sinograms of shape (angles, columns) or (slices, angles, columns), got ",
            sinograms);
    return within_limits(step, sinograms,
                         {rank == 3 ? sinograms[0] : 1, sinograms[rank - 2], sinograms[rank - 1]});
}

StackExtents radio_extents(std::string_view step, const Shape& radios) {
    require(radios.rank() == 3, step, ": expected radios of shape (angles, rows, columns), got ",
            radios);
    return within_limits(step, radios, {radios[1], radios[0], radios[2]});
}

void require_within(std::string_view step, std::string_view what, std::size_t count,
                    std::size_t limit) {
    require(count <= limit, step, ": ", count, " ", what, " are over the limit of ", limit);
}

void require_f32(std::string_view step, std::string_view role, const ArrayLayout& array) {
    require(array.dtype() == DType::f32, step, ": ", role, " must be f32, not ", array.dtype());
}

double required_axis(std::string_view step, const std::optional<double>& axis) {
    if (!axis) {
        refuse(step, ": the rotation axis is missing");
    }
    require(std::isfinite(*axis), step, ": the axis must be a finite number, not ", *axis);
    require(std::abs(*axis) <= static_cast<double>(max_columns), step, ": the axis ", *axis,
            " is over the limit of ", max_columns);
    return *axis;
}

void require_output(std::string_view step, const Reader& in, const Writer& out, const Shape& shape,
                    InPlace in_place) {
    require(out.dtype() == DType::f32 && out.shape() == shape, step, ": the output must be f32 ",
            shape, ", not ", out.dtype(), " ", out.shape());
    if (runtime::overlap_on_device(in, out)) {
        require(in_place == InPlace::allowed, step, ": the output overlaps the input");
        require(runtime::same_view(*in.on_device(), *out.on_device()), step,
                ": the output overlaps the input without being the same view");
    }
}

void require_step(std::string_view step, const Reader& in, const Writer& out, const Shape& shape,
                  InPlace in_place) {
    require_f32(step, "the input", in);
    require_output(step, in, out, shape, in_place);
}

Array input_stack(const Context& context, const Array& array) {
    const Array stack = with_three_axes(array);
    return stack.is_contiguous(2) ? stack : contiguous(context, stack);
}

void write_stack(const Context& context, const Array& out, FunctionRef<void(const Array&)> write) {
    const Array stack = with_three_axes(out);
    if (stack.is_contiguous(2)) {
        write(stack);
        return;
    }
    const Array dense = context.empty(stack.dtype(), stack.shape());
    write(dense);
    copy_into(context, dense, stack);
}

void stream_stacks(const Context& context, const Reader& in, const Writer& out, const Shape& grain,
                   SectionWork work) {
    runtime::stream(context, with_three_axes(in), with_three_axes(out), {.grain = grain},
                    [&](const Array& source, const Array& target, const Section& section) {
                        const Array rows = input_stack(context, source);
                        write_stack(context, target,
                                    [&](const Array& dense) { work(rows, dense, section); });
                    });
}

void stream_slices(const Context& context, const Reader& in, const Writer& out,
                   std::size_t together, StackWork work) {
    const Device& device = context.device();
    const std::size_t slice_bytes =
        std::max(in.bytes(), out.bytes()) / (in.rank() == 3 ? in.extent(0) : 1);
    const std::size_t fitting = std::min(device.max_allocation, device.memory / 16) / slice_bytes;
    stream_stacks(context, in, out, {std::clamp<std::size_t>(fitting, 1, together)},
                  [&](const Array& source, const Array& target, const Section& /*section*/) {
                      work(source, target);
                  });
}

void in_batches(const Array& in, const Array& out, std::size_t batch, StackWork work) {
    for (std::size_t begin = 0, end = 0; begin < in.extent(0); begin = end) {
        end = std::min(begin + std::max<std::size_t>(batch, 1), in.extent(0));
        work(in.slice(0, begin, end), out.slice(0, begin, end));
    }
}

} // namespace powertrain::sino
