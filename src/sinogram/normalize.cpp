#include <powertrain/sinogram/normalize.hpp>

#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/row_pass.hpp"
#include "support/arithmetic.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

/// 1 / <b, b> for b = 1, u and 3u² - 1, from the closed sums of u² and u⁴.
std::array<float, 4> inverse_norms(std::size_t columns) {
    const auto n = static_cast<double>(columns);
    const double squares = (n * n - 1) / (3 * n);
    const double fourths = squares * (3 * n * n - 7) / (5 * n * n);
    return {static_cast<float>(1 / n), static_cast<float>(1 / squares),
            static_cast<float>(1 / (9 * fourths - 6 * squares + n)), 0};
}

void remove_chebyshev_fit(const Context& context, const Array& in, const Array& out) {
    const std::size_t columns = in.extent(2);
    const std::size_t items = runtime::tuned(context, "sino.chebyshev.items");
    const Range group = row_group(ceil_div(columns, items * runtime::tuned(context, "sino.lanes")),
                                  runtime::tuned(context, "sino.chebyshev.line"),
                                  runtime::tuned(context, "sino.chebyshev.group"));
    const Kernel kernel = runtime::builtin_kernel(context, "sinogram/chebyshev.cl", "chebyshev",
                                                  row_defines(context, {}, items), group);
    kernel({kernel.group().x, in.extent(1), in.extent(0)}, WithOffset{in}, steps_of(in),
           WithOffset{out}, steps_of(out), inverse_norms(columns), as_int(columns),
           as_int(in.extent(1)));
}

Array checked_operands(const Context& context, const std::optional<Array>& array,
                       const StackExtents& extents, const Writer& out) {
    if (!array) {
        refuse("sino normalize: subtraction and division need an array");
    }
    const Shape one_row{1, extents.columns};
    const Shape every_row{extents.angles, extents.columns};
    const Shape& shape = array->shape();
    require(shape == Shape{extents.columns} || shape == one_row || shape == every_row,
            "sino normalize: the array must have the shape ", Shape{extents.columns}, ", ", one_row,
            " or ", every_row, ", not ", shape);
    require_f32("sino normalize", "the array", *array);
    require(!runtime::overlap_on_device(Reader(*array), out),
            "sino normalize: the output overlaps the array");
    return input_stack(context, *array);
}

} // namespace

Array normalize(const Context& context, const Reader& sinograms, const NormalizeOptions& options) {
    Array out = context.empty(DType::f32, sinograms.shape());
    normalize_into(context, sinograms, out, options);
    return out;
}

void normalize_into(const Context& context, const Reader& sinograms, const Writer& out,
                    const NormalizeOptions& options) {
    const StackExtents extents = sinogram_extents("sino normalize", sinograms.shape());
    require_step("sino normalize", sinograms, out, sinograms.shape(), InPlace::allowed);
    if (options.kind == Normalization::chebyshev) {
        require(!options.array, "sino normalize: chebyshev takes no array");
        require(extents.columns >= 3, "sino normalize: chebyshev needs at least 3 columns, got ",
                extents.columns);
        stream_stacks(context, sinograms, out, {1, 1},
                      [&](const Array& in, const Array& target, const Section& /*section*/) {
                          remove_chebyshev_fit(context, in, target);
                      });
        return;
    }
    const Array operands = checked_operands(context, options.array, extents, out);
    const char* operation = options.kind == Normalization::division ? "divide" : "subtract";
    stream_stacks(context, sinograms, out, {1, 1},
                  [&](const Array& in, const Array& target, const Section& section) {
                      const std::size_t first = section.origin[1];
                      const Array own = operands.extent(1) > 1
                                            ? operands.slice(1, first, first + in.extent(1))
                                            : operands;
                      combine_rows(context, operation, in, own, target);
                  });
}

} // namespace powertrain::sino
