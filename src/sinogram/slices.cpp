#include <powertrain/sinogram/slices.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "runtime/array_checks.hpp"
#include "runtime/builtin_kernel.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/stack.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

void require_slices(std::string_view step, const Array& slices) {
    require(slices.rank() == 3 && slices.size() > 0 &&
                std::max(slices.extent(1), slices.extent(2)) <= max_extent,
            step, ": expected slices (Z, H, W) of up to ", max_extent, " a side, got ",
            slices.shape());
    require_within(step, "slices", slices.extent(0), max_rows);
    require_f32(step, "the input", slices);
}

/// With a work-item for each pixel of `out`.
template <class... Arguments>
void launch_on_slices(const Context& context, std::string_view name, const Array& slices,
                      const Array& out, const Arguments&... arguments) {
    const Array in = input_stack(context, slices);
    const Kernel kernel = runtime::builtin_kernel(context, "sinogram/slices.cl", name,
                                                  {{"LANES", 1}, {"TARGET", out.dtype()}},
                                                  {runtime::tuned(context, "sino.group")});
    write_stack(context, out, [&](const Array& target) {
        kernel({target.extent(2), target.extent(1), target.extent(0)}, WithOffset{in}, steps_of(in),
               WithOffset{target}, steps_of(target), arguments...);
    });
}

} // namespace

void finish_into(const Context& context, const Array& slices, const Array& out,
                 const FinishOptions& options) {
    require_slices("sino finish", slices);
    require_dtype("sino finish: the output", out, {DType::f32, DType::u8, DType::u16});
    require_layout("sino finish: the output", out, out.dtype(), slices.shape());
    require(runtime::same_view(slices, out) || !runtime::may_overlap(slices, out),
            "sino finish: the output overlaps the input without being the same view");
    const auto [low, high] = options.range;
    require(low < high && std::isfinite(high - low), "sino: --range must ascend, unlike ", low, ':',
            high);
    const Circle circle = options.circle.value_or(Circle{});
    const auto limit = static_cast<double>(max_columns);
    require(std::abs(circle.x) <= limit && std::abs(circle.y) <= limit &&
                std::abs(circle.radius) <= limit,
            "sino finish: the circle must lie within ", max_columns, " pixels");
    const auto twice = [](double place) {
        return static_cast<std::int32_t>(std::lround(2 * place));
    };
    const std::int64_t reach =
        options.circle ? std::llround(std::floor(4 * circle.radius * std::abs(circle.radius)))
                       : INT64_MAX;
    const float highest = out.dtype() == DType::f32 ? 0 : (out.dtype() == DType::u8 ? 255 : 65535);
    launch_on_slices(
        context, "finish", slices, out, static_cast<float>(options.scale),
        std::array{twice(-circle.x), twice(-circle.y)}, reach,
        std::array{static_cast<float>(low), static_cast<float>(highest / (high - low))}, highest,
        as_int(slices.extent(2)));
}

void halve_into(const Context& context, const Array& slices, const Array& out) {
    require_slices("sino halve", slices);
    const Shape& shape = slices.shape();
    require_output("sino halve", slices, out,
                   {ceil_div(shape[0], 2), ceil_div(shape[1], 2), ceil_div(shape[2], 2)},
                   InPlace::refused);
    launch_on_slices(
        context, "halve", slices, out,
        std::array{as_int(shape[2] - 1), as_int(shape[1] - 1), as_int(shape[0] - 1), 0});
}

} // namespace powertrain::sino
