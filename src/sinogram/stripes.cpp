#include <powertrain/sinogram/stripes.hpp>

#include <algorithm>
#include <bit>

#include "runtime/tuning.hpp"
#include "sinogram/stack.hpp"
#include "sinogram/workspace_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

constexpr std::size_t max_median = 255;
/// Pixels that are sorted at a time, unless one sinogram has more.
constexpr std::size_t sort_batch = std::size_t{1} << 22U;

void sort_and_smooth(const Context& context, const Array& in, const Array& out, std::size_t size) {
    const auto [slices, angles, columns] = sinogram_extents("sino remove_stripes", in.shape());
    const std::size_t lanes = runtime::tuned(context, "sino.lanes");
    const std::size_t blocks = ceil_div(columns, lanes) + ceil_div(size - 1, lanes);
    const Array keys = context.empty(DType::i32, {slices, angles, blocks * lanes});
    const Array origins = context.empty(DType::i32, keys.shape());

    const WorkspacePass sort(context, "sinogram/stripes.cl", "sort_columns", lanes,
                             angles * lanes * 2 * sizeof(std::int32_t));
    sort(slices * blocks, WithOffset{in}, steps_of(in), WithOffset{keys}, steps_of(keys),
         WithOffset{origins}, steps_of(origins), as_int(size / 2), as_int(blocks),
         as_int(std::bit_ceil(angles) / 2), as_int(angles), as_int(columns));

    const Kernel unsort =
        runtime::builtin_kernel(context, "sinogram/stripes.cl", "unsort_medians", sort.defines(),
                                {runtime::tuned(context, "sino.workspace.group")});
    unsort({ceil_div(columns, lanes), angles, slices}, WithOffset{keys}, steps_of(keys),
           WithOffset{origins}, steps_of(origins), WithOffset{out}, steps_of(out), as_int(size),
           as_int(columns));
}

} // namespace

Array remove_stripes(const Context& context, const Array& sinograms, const StripeOptions& options) {
    Array out = context.empty(DType::f32, sinograms.shape());
    remove_stripes_into(context, sinograms, out, options);
    return out;
}

void remove_stripes_into(const Context& context, const Array& sinograms, const Array& out,
                         const StripeOptions& options) {
    const StackExtents extents = sinogram_extents("sino remove_stripes", sinograms.shape());
    require_f32("sino remove_stripes", "the input", sinograms);
    require_output("sino remove_stripes", sinograms, out, sinograms.shape(), InPlace::allowed);
    require_within("sino remove_stripes", "angles", extents.angles, max_extent);
    const std::size_t size = options.size.value_or(
        extents.columns > 2000 ? 21 : std::max<std::size_t>(5, extents.columns / 100));
    require(size >= 1 && size <= max_median, "sino remove_stripes: the size must be from 1 to ",
            max_median, ", not ", size);

    const Array in = input_stack(context, sinograms);
    const std::size_t pixels = std::min(sort_batch, context.device().max_allocation / 8);
    const std::size_t batch =
        std::max<std::size_t>(pixels / (extents.angles * (extents.columns + size)), 1);
    write_stack(context, out, [&](const Array& target) {
        for (std::size_t begin = 0; begin < extents.slices; begin += batch) {
            const std::size_t end = std::min(begin + batch, extents.slices);
            sort_and_smooth(context, in.slice(0, begin, end), target.slice(0, begin, end), size);
        }
    });
}

} // namespace powertrain::sino
