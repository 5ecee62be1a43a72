#include <powertrain/sinogram/build.hpp>

#include "runtime/stream.hpp"
#include "sinogram/row_pass.hpp"
#include "sinogram/stitch.hpp"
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

Array build(const Context& context, const Reader& radios, const BuildOptions& options) {
    Array out = context.empty(DType::f32, build_shape(radios.shape(), options));
    build_into(context, radios, out, options);
    return out;
}

void build_into(const Context& context, const Reader& radios, const Writer& out,
                const BuildOptions& options) {
    require_step("sino build", radios, out, build_shape(radios.shape(), options), InPlace::refused);
    const StitchOptions stitch{options.axis, options.stitch};
    const auto build_section = [&](const Array& in, const Array& target) {
        if (options.halftomo) {
            stitch_quietly(context, in, target, stitch);
        } else {
            write_stack(context, target, [&](const Array& dense) {
                copy_rows(context, input_stack(context, in), dense);
            });
        }
    };
    const runtime::StreamPlan plan{.grain = {1, options.halftomo ? 0 : 1}};
    if (radios.in_memory() != nullptr) {
        // As it lies, a device that shares the host's memory needs no copy of it.
        const auto radios_of = [&](const Section& section) {
            const std::size_t angles = options.halftomo ? radios.extent(0) : section.shape[1];
            return Section{{section.origin[1], section.origin[0], 0},
                           {angles, section.shape[0], radios.extent(2)}};
        };
        runtime::stream(context, radios, out, plan, radios_of,
                        [&](const Array& in, const Array& target, const Section& /*section*/) {
                            build_section(in.swap_axes(0, 1), target);
                        });
    } else {
        runtime::stream(context, radios.swap_axes(0, 1), out, plan,
                        [&](const Array& in, const Array& target, const Section& /*section*/) {
                            build_section(in, target);
                        });
    }
    if (options.halftomo) {
        warn_about_stitch(context, {radios.extent(0), radios.extent(2)}, stitch);
    }
}

} // namespace powertrain::sino
