#include <powertrain/sinogram/radios.hpp>

#include <algorithm>
#include <cmath>

#include "runtime/array_checks.hpp"
#include "runtime/builtin_kernel.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/repairs.hpp"
#include "sinogram/row_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

Kernel radios_kernel(const Context& context, std::string_view name, DType source = DType::f32) {
    return runtime::builtin_kernel(
        context, "sinogram/radios.cl", name,
        {{"LANES", runtime::tuned(context, "sino.lanes")}, {"SOURCE", source}},
        {runtime::tuned(context, "sino.correct.group")});
}

/// A work-item for each vector of a stack.
Range vectors_of(const Context& context, const Array& stack) {
    return {ceil_div(stack.extent(2), runtime::tuned(context, "sino.lanes")), stack.extent(1),
            stack.extent(0)};
}

/// Calls `launch` with stacks that have the detector's rows outermost, for some angles at a time.
void for_projections(const Context& context, std::string_view step, const Reader& radios,
                     const Writer& out, const Shape& shape, InPlace in_place,
                     FunctionRef<void(const Array& in, const Array& out)> launch) {
    radio_extents(step, radios.shape());
    require_f32(step, "the input", radios);
    require(out.dtype() == DType::f32 && out.shape() == shape, step, ": the output must be f32 ",
            shape, ", not ", out.dtype(), " ", out.shape());
    runtime::stream(context, radios, out, {.grain = {1}},
                    [&](const Array& in, const Array& target, const Section& /*section*/) {
                        require_output(step, in, target, target.shape(), in_place);
                        const Array source = input_stack(context, in.swap_axes(0, 1));
                        write_stack(context, target.swap_axes(0, 1),
                                    [&](const Array& stack) { launch(source, stack); });
                    });
}

void take_logarithm(const Context& context, const Reader& radios, const Writer& out, bool inverse) {
    for_projections(context, inverse ? "sino transmission" : "sino attenuation", radios, out,
                    radios.shape(), InPlace::allowed, [&](const Array& in, const Array& target) {
                        radios_kernel(context, "take_logarithm")(
                            vectors_of(context, in), WithOffset{in}, steps_of(in),
                            WithOffset{target}, steps_of(target), int{inverse},
                            as_int(in.extent(2)));
                    });
}

} // namespace

Array remove_zingers(const Context& context, const Reader& radios, const ZingerOptions& options) {
    Array out = context.empty(DType::f32, radios.shape());
    remove_zingers_into(context, radios, out, options);
    return out;
}

void remove_zingers_into(const Context& context, const Reader& radios, const Writer& out,
                         const ZingerOptions& options) {
    require(options.threshold > 0 && std::isfinite(options.threshold),
            "sino remove_zingers: the threshold must be over 0, not ", options.threshold);
    const auto launch = [&](const Array& in, const Array& target) {
        radios_kernel(context, "remove_zingers")(
            vectors_of(context, in), WithOffset{in}, steps_of(in), WithOffset{target},
            steps_of(target), static_cast<float>(options.threshold), int{options.attenuation},
            as_int(in.extent(2)), as_int(in.extent(0)));
    };
    for_projections(context, "sino remove_zingers", radios, out, radios.shape(), InPlace::refused,
                    launch);
}

Shape bin_shape(const Shape& radios, const BinOptions& options) {
    const auto [rows, angles, columns] = radio_extents("sino bin", radios);
    const std::size_t most = std::min<std::size_t>({64, rows, columns});
    require(options.size >= 1 && options.size <= most, "sino: --bin must be from 1 to ", most,
            " for frames of ", columns, 'x', rows, ", not ", options.size);
    return {angles, rows / options.size, columns / options.size};
}

Array bin(const Context& context, const Reader& radios, const BinOptions& options) {
    Array out = context.empty(DType::f32, bin_shape(radios.shape(), options));
    bin_into(context, radios, out, options);
    return out;
}

void bin_into(const Context& context, const Reader& radios, const Writer& out,
              const BinOptions& options) {
    const auto launch = [&](const Array& in, const Array& target) {
        radios_kernel(context, "bin")({target.extent(2), target.extent(1), target.extent(0)},
                                      WithOffset{in}, steps_of(in), WithOffset{target},
                                      steps_of(target), as_int(options.size),
                                      int{options.attenuation}, as_int(target.extent(2)));
    };
    for_projections(context, "sino bin", radios, out, bin_shape(radios.shape(), options),
                    InPlace::refused, launch);
}

void attenuation_into(const Context& context, const Reader& transmission, const Writer& out) {
    take_logarithm(context, transmission, out, false);
}

void transmission_into(const Context& context, const Reader& attenuation, const Writer& out) {
    take_logarithm(context, attenuation, out, true);
}

Array repair(const Context& context, const Reader& radios, const RepairOptions& options) {
    Array out = context.empty(DType::f32, radios.shape());
    repair_into(context, radios, out, options);
    return out;
}

void repair_into(const Context& context, const Reader& radios, const Writer& out,
                 const RepairOptions& options) {
    const Array repairs = repairs_array(context, options.repairs,
                                        radio_extents("sino repair", radios.shape()).slices);
    fill(context, repairs, 0);
    const auto launch = [&](const Array& in, const Array& target) {
        if (!runtime::same_view(in, target)) {
            copy_rows(context, in, target);
        }
        const Kernel kernel = radios_kernel(context, "repair_rows");
        kernel(runtime::whole_groups(kernel, {1, in.extent(1), in.extent(0)}), WithOffset{target},
               steps_of(target), WithOffset{repairs}, as_int(kinds_of_repair),
               as_int(in.extent(2)));
    };
    for_projections(context, "sino repair", radios, out, radios.shape(), InPlace::allowed, launch);
    if (!options.repairs) {
        report_repairs(context, repairs);
    }
}

Array air_flat(const Context& context, const Array& radios, const AirOptions& options) {
    const auto [rows, angles, columns] = radio_extents("sino air_flat", radios.shape());
    require_dtype("sino air_flat: the input", radios, {DType::u8, DType::u16, DType::f32});
    require(options.width >= 1 && options.width <= columns &&
                std::max(options.first, options.second) <= columns - options.width,
            "sino air_flat: the bands must lie within the ", columns, " columns");
    const Array in = input_stack(context, radios.swap_axes(0, 1));
    const Array flat = context.empty(DType::f32, {1, rows, columns});
    const Kernel kernel = radios_kernel(context, "air_flat", in.dtype());
    kernel(runtime::whole_groups(kernel, {1, rows}), WithOffset{in}, steps_of(in), WithOffset{flat},
           steps_of(flat), std::array{as_int(options.first), as_int(options.second)},
           as_int(options.width), as_int(columns), as_int(angles));
    return flat.select(0, 0);
}

} // namespace powertrain::sino
