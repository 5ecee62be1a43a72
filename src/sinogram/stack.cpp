#include "sinogram/stack.hpp"

#include <cmath>

#include "runtime/array_checks.hpp"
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

Array with_three_axes(const Array& array) {
    const std::size_t rank = array.rank();
    return rank == 3 ? array
                     : array.reshape({1, rank == 2 ? array.extent(0) : 1, array.extent(rank - 1)});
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

void require_output(std::string_view step, const Array& in, const Array& out, const Shape& shape,
                    InPlace in_place) {
    require(out.dtype() == DType::f32 && out.shape() == shape, step, ": the output must be f32 ",
            shape, ", not ", out.dtype(), " ", out.shape());
    if (in_place == InPlace::refused) {
        require(!runtime::may_overlap(in, out), step, ": the output overlaps the input");
    } else {
        require(runtime::same_view(in, out) || !runtime::may_overlap(in, out), step,
                ": the output overlaps the input without being the same view");
    }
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

} // namespace powertrain::sino
