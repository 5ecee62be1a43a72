#include "sinogram/sorted_columns.hpp"

#include <algorithm>
#include <array>

#include "runtime/tuning.hpp"
#include "sinogram/stack.hpp"
#include "sinogram/workspace_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {

std::size_t SortedColumns::pitch_for(std::size_t angles) {
    return round_up(angles, 16);
}

SortedColumns::SortedColumns(const Context& context, const Array& stack)
    : angles(stack.extent(1)),
      keys(context.empty(DType::i32, {stack.extent(0), stack.extent(2), pitch_for(angles)})),
      origins(context.empty(DType::u16, keys.shape())) {
    const std::size_t lanes = runtime::tuned(context, "sino.lanes");
    const std::size_t pitch = keys.extent(2);
    const WorkspacePass sort(context, "sinogram/sort_columns.cl", "sort_columns",
                             {{"LANES", lanes}}, runtime::tuned(context, "sino.sort.group"),
                             pitch * lanes * 2 * sizeof(std::int32_t));
    sort(stack.extent(0) * ceil_div(stack.extent(2), lanes), WithOffset{stack}, steps_of(stack),
         keys, origins, as_int(angles), as_int(pitch), as_int(stack.extent(2)));
}

Array SortedColumns::medians(const Context& context, std::size_t size) const {
    // A few sizes of window keep the builds few.
    constexpr std::array<std::size_t, 6> capacities{11, 21, 41, 63, 127, 255};
    const std::size_t capacity = *std::lower_bound(capacities.begin(), capacities.end(), size);
    const std::size_t lanes = runtime::tuned(context, "sino.lanes");
    const Kernel kernel = runtime::builtin_kernel(
        context, "sinogram/sliding_median.cl", "sliding_median",
        {{"LANES", lanes}, {"CAPACITY", capacity}}, {runtime::tuned(context, "sino.plain.group")});
    // Each stretch first fills its window.
    const std::size_t stretch = std::max(runtime::tuned(context, "sino.median.stretch"), 2 * size);
    const std::size_t columns = keys.extent(1);
    const std::size_t pitch = keys.extent(2);
    Array out = context.empty(DType::f32, keys.shape());
    kernel({pitch / lanes, ceil_div(columns, stretch), keys.extent(0)}, keys, out, as_int(size),
           as_int(stretch), as_int(pitch), as_int(columns));
    return out;
}

void SortedColumns::unsort(const Context& context, const Array& values, const Array& out) const {
    const std::size_t lanes = runtime::tuned(context, "sino.lanes");
    const std::size_t columns = runtime::tuned(context, "sino.unsort.columns");
    const std::size_t bands = ceil_div(angles, runtime::tuned(context, "sino.unsort.angles"));
    const std::size_t band = round_up(ceil_div(angles, bands), 32);
    // So that neighbouring columns begin in other banks of local memory.
    const std::size_t room = band + std::max<std::size_t>(lanes, 4);
    const WorkspacePass pass(context, "sinogram/unsort_columns.cl", "unsort_columns",
                             {{"LANES", lanes}, {"COLUMNS", columns}},
                             runtime::tuned(context, "sino.unsort.group"),
                             columns * room * sizeof(float));
    pass(keys.extent(0) * ceil_div(keys.extent(1), columns) * ceil_div(angles, band), values,
         origins, WithOffset{out}, steps_of(out), as_int(angles), as_int(keys.extent(2)),
         as_int(band), as_int(room), as_int(keys.extent(1)));
}

} // namespace powertrain::sino
