#include "isochrone/lists.hpp"

#include <algorithm>
#include <bit>

#include "isochrone/masks.hpp"
#include "runtime/array_checks.hpp"
#include "runtime/driver.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::isochrone {
namespace {

/// List entries and mask words in one launch, so that no display's watchdog ends it.
constexpr std::size_t entries_per_launch = std::size_t{1} << 30U;

/// Long lists get larger teams and short ones smaller, down to one that still reads whole cache
/// lines.
constexpr std::size_t entries_per_member = 16;
constexpr std::size_t least_team = 8;

/// Rows of GridState::owners, or of the pivots by cell.
struct OwnerRange {
    const Array& table;
    std::size_t begin;
    std::size_t end;
};

runtime::Defines entry_defines(const IdIndex& index, DType dtype) {
    const char* kind = dtype == DType::f64 ? "DOUBLE" : dtype == DType::f32 ? "FLOAT" : "INTEGER";
    return window_defines()
        .add({"ENTRY", dtype == DType::f64 ? DType::u64 : dtype})
        .add({"ENTRY_KIND", kind})
        .add({"HASHED", index.hashed})
        .add({"ZONES", index.has_zones});
}

struct ListKernel {
    Kernel kernel;
    /// Local memory for each team; 0 where every work-item has a list to itself.
    std::size_t team_bytes;
};

ListKernel choose_list_kernel(const Context& context, const GridState& grid, const Array& lists,
                              std::size_t size) {
    runtime::Defines defines = entry_defines(grid.index, lists.dtype());
    std::size_t team = runtime::tuned(context, "isochrone.team");
    while (team > least_team && lists.extent(1) < team * entries_per_member) {
        team /= 2;
    }
    const std::size_t largest_team = runtime::tuned(context, "isochrone.largest_team");
    while (team < largest_team && lists.extent(1) >= 4 * team * entries_per_member) {
        team *= 2;
    }
    const std::size_t group = runtime::tuned(context, "isochrone.masks_group");
    const std::size_t team_bytes = (words_in_mask(size) + 3) * sizeof(std::uint32_t);
    // Drivers keep a little local memory for themselves.
    const std::size_t teams_that_fit = context.device().local_memory * 7 / 8 / team_bytes;
    if (team == 1 || lists.stride(1) != 1 || teams_that_fit == 0) {
        return {runtime::builtin_kernel(context, "isochrone/lists.cl", "masks_from_lists", defines,
                                        {group}),
                0};
    }
    defines.add({"LOADS", runtime::tuned(context, "isochrone.loads")});
    // Neighbours' lists share most ids, so in a larger group they share the cached index too.
    const std::size_t teams =
        std::min(ceil_div(group, team) * (grid.scattered ? 4 : 1), std::bit_floor(teams_that_fit));
    return {runtime::builtin_kernel(context, "isochrone/lists_by_teams.cl", "masks_from_lists",
                                    defines, {team, teams}),
            team_bytes};
}

void enter_lists(const Context& context, const GridState& grid, const Array& lists,
                 std::size_t first_pivot, OwnerRange owners, const MaskTarget& target,
                 bool adding) {
    using std::uint32_t;
    require(!runtime::may_overlap(lists, target.masks), "isochrone: the masks overlap the lists");
    const IdIndex& index = grid.index;
    const ListKernel chosen = choose_list_kernel(context, grid, lists, target.size);
    const Kernel& kernel = chosen.kernel;
    const std::size_t step =
        entries_per_launch / (lists.extent(1) + words_in_mask(target.size) + kernel.group().x);
    for (std::size_t first = owners.begin; first < owners.end; first += step) {
        const std::size_t count = std::min(step, owners.end - first);
        const auto launch = [&](const Range& items, const auto& last_argument) {
            kernel(items, WithOffset{lists}, std::int64_t{lists.stride(0)},
                   uint32_t(lists.extent(1)), uint32_t(first_pivot), owners.table, uint32_t(first),
                   uint32_t(count), index.places, index.zones, index.first_id,
                   uint32_t(index.places.extent(0)), PlaceCode(grid.width).column_bits(),
                   WithOffset{target.masks}, target.first_row, target.rows, uint32_t(grid.width),
                   target.size, uint32_t(adding), target.tallies, target.counting, last_argument);
        };
        if (chosen.team_bytes == 0) {
            launch({count}, std::int64_t{lists.stride(1)});
        } else {
            launch(runtime::whole_groups(kernel, {ceil_div(count, kernel.group().y)}),
                   LocalMemory{chosen.team_bytes * kernel.group().y});
        }
    }
}

void add_block(const Context& context, const GridState& grid, const Array& block,
               std::size_t first_pivot, const MaskTarget& target) {
    enter_lists(context, grid, block, first_pivot,
                {grid.owners, grid.first_owner_from(first_pivot),
                 grid.first_owner_from(first_pivot + block.extent(0))},
                target, true);
}

void stream_lists(const Context& context, const GridState& grid, const Reader& lists,
                  const MaskTarget& target) {
    const std::vector<Section> blocks = runtime::plan_sections(
        context, lists.shape(), {.grain = {1, 1}}, std::array<const Endpoint*, 1>{&lists});
    runtime::drive(
        context,
        {.pieces = blocks.size(),
         .piece = [&](std::size_t at) { return runtime::Piece{{section_of(lists, blocks[at])}}; },
         .launch =
             [&](std::size_t at, auto inputs, auto /*outputs*/) {
                 add_block(context, grid, inputs[0], blocks[at].origin[0], target);
             }});
}

} // namespace

void require_lists(const GridState& grid, const ArrayLayout& lists) {
    require_dtype("isochrone: the lists", lists, {DType::i32, DType::i64, DType::f32, DType::f64});
    require(lists.rank() == 2, "isochrone: the lists must be (pivots, entries), not ",
            lists.shape());
    require(lists.extent(1) <= max_list_width, "isochrone: the lists are ", lists.extent(1),
            " entries wide; the limit is ", max_list_width);
    const IdBand& ids = grid.cell_ids;
    if (lists.dtype() == DType::f32 && (ids.most > largest_f32_id || ids.least < -largest_f32_id)) {
        refuse("isochrone: the cell id ",
               ids.name_id(ids.most > largest_f32_id ? ids.most : ids.least),
               " is past 2^24, so float32 lists cannot name it; use float64 or integers");
    }
}

Array masks_from_lists(const Context& context, const Grid& grid, const Reader& lists,
                       const MaskOptions& options) {
    return masks_that_hold(context, masks_shape(grid, options), options, default_size,
                           [&](const Array& masks, const MaskOptions& settled) {
                               masks_from_lists_into(context, grid, lists, masks, settled);
                           });
}

void masks_from_lists_into(const Context& context, const Grid& grid, const Reader& lists,
                           const Array& out, const MaskOptions& options) {
    const GridState& state = GridState::of(grid);
    require_lists(state, lists);
    state.require_rows(lists.extent(0), "the lists");
    const MaskTarget target(context, grid, out, options);
    const bool whole = lists.on_device() != nullptr && lists.size() > 0;
    const bool by_cell = whole && state.scattered;
    if (!by_cell && !(whole && state.pivot_ids.count == state.height * state.width)) {
        fill(context, target.masks, 0);
    }
    if (whole) {
        const Array& owners = by_cell ? state.pivot_index.by_cell : state.owners;
        enter_lists(context, state, *lists.on_device(), 0, {owners, 0, owners.extent(0)}, target,
                    false);
    } else if (lists.size() > 0) {
        stream_lists(context, state, lists, target);
    }
    target.finish(context, out);
}

void add_lists(const Context& context, const Grid& grid, const Array& block,
               std::size_t first_pivot, const Array& masks, const MaskOptions& options) {
    const GridState& state = GridState::of(grid);
    require_lists(state, block);
    const MaskTarget target(context, grid, masks, options);
    if (block.size() != 0) {
        add_block(context, state, block, first_pivot, target);
        target.finish(context, masks);
    }
}

} // namespace powertrain::isochrone
