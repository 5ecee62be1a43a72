#include <powertrain/sinogram/correct.hpp>

#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

void require_frames(std::string_view role, const Array& frames, const StackExtents& extents) {
    require_dtype(role, frames, {DType::u8, DType::u16, DType::f32});
    require_not_empty(role, frames);
    const Shape frame{extents.slices, extents.columns};
    const bool stacked = frames.shape() == Shape{frames.extent(0), frame[0], frame[1]};
    require(stacked || frames.shape() == frame, role, " must be one or more frames of ", frame,
            ", like the radios, not ", frames.shape());
    require_within("sino correct", "frames", frames.extent(0), max_rows);
}

} // namespace

Array correct(const Context& context, const Array& radios, const Array& flats,
              const CorrectOptions& options) {
    Array out = context.empty(DType::f32, radios.shape());
    correct_into(context, radios, flats, out, options);
    return out;
}

void correct_into(const Context& context, const Array& radios, const Array& flats, const Array& out,
                  const CorrectOptions& options) {
    const StackExtents extents = radio_extents("sino correct", radios.shape());
    require_dtype("sino correct: the input", radios, {DType::u8, DType::u16, DType::f32});
    require_output("sino correct", radios, out, radios.shape(), InPlace::allowed);
    require_frames("sino correct: the flats", flats, extents);

    const Array means = context.empty(DType::f32, {2, extents.slices, extents.columns});
    mean_rows(context, input_stack(context, flats), means.slice(0, 0, 1));
    if (options.darks) {
        require_frames("sino correct: the darks", *options.darks, extents);
        mean_rows(context, input_stack(context, *options.darks), means.slice(0, 1, 2));
    } else {
        fill(context, means.slice(0, 1, 2), 0);
    }

    const Array in = input_stack(context, radios.swap_axes(0, 1));
    write_stack(context, out.swap_axes(0, 1), [&](const Array& target) {
        const RowPass pass(context, "sinogram/correct.cl", "correct", {{"SOURCE", in.dtype()}},
                           target);
        pass(WithOffset{in}, steps_of(in), WithOffset{means}, steps_of(means), WithOffset{target},
             steps_of(target), int{options.minus_log}, as_int(extents.columns),
             as_int(extents.angles));
    });
}

} // namespace powertrain::sino
