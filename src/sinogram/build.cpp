#include <powertrain/sinogram/build.hpp>

#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

namespace powertrain::sino {

Shape build_shape(const Shape& radios, const BuildOptions& options) {
    const auto [slices, angles, columns] = radio_extents("sino build", radios);
    const Shape transposed{slices, angles, columns};
    if (options.halftomo) {
        return stitch_shape(transposed, {options.axis, options.stitch});
    }
    require(!options.axis, "sino build: an axis is used only with halftomo");
    return transposed;
}

Array build(const Context& context, const Array& radios, const BuildOptions& options) {
    Array out = context.empty(DType::f32, build_shape(radios.shape(), options));
    build_into(context, radios, out, options);
    return out;
}

void build_into(const Context& context, const Array& radios, const Array& out,
                const BuildOptions& options) {
    require_output("sino build", radios, out, build_shape(radios.shape(), options),
                   InPlace::refused);
    require_f32("sino build", "the input", radios);
    if (options.halftomo) {
        stitch_into(context, radios.swap_axes(0, 1), out, {options.axis, options.stitch});
        return;
    }
    const Array in = input_stack(context, radios.swap_axes(0, 1));
    write_stack(context, out, [&](const Array& target) { copy_rows(context, in, target); });
}

} // namespace powertrain::sino
