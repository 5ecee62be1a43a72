#include "wlcss/walk_plan.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "runtime/driver_quirks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"
#include "wlcss/bounds.hpp"

namespace powertrain::wlcss {
namespace {

/// As in cl/wlcss/pairs.cl.
constexpr std::int32_t pair_limit = 0x7c00;

/// Whether floats, with the kernel's bias, hold every value exactly.
bool fits_floats(const Walk& walk, std::int64_t bound) {
    constexpr std::int64_t limit = 1 << 22;
    return bound < limit && walk.templates.highest < limit && walk.templates.lowest > -limit;
}

bool fills_tasks(std::size_t sets, std::size_t task_sets) {
    return 4 * sets >= 3 * round_up(sets, task_sets);
}

/// The lanes of a task that scores in pairs of 16 bits, or 0 if it should not.
std::size_t pair_lanes(const Context& context, const Walk& walk, std::int64_t bound) {
    if (bound >= pair_limit || walk.carry != nullptr) {
        return 0;
    }
    const std::size_t wanted = runtime::tuned(context, "wlcss.pairs");
    const bool native =
        context.device().kind == DeviceKind::cpu || runtime::ptx_capability(context.device()) >= 90;
    const std::size_t lanes = runtime::tuned(context, "wlcss.pair_lanes");
    return wanted > (native ? 0 : 1) && fills_tasks(walk.sets.size(), 2 * lanes) ? lanes : 0;
}

/// In pairs, all larger ones accept any distance too.
std::int32_t accepted_in_pairs(const Parameters& set) {
    return std::min(set.accepted, pair_limit - 1);
}

/// The tasks that the sets need if each has one accepted distance, or 0 if that would not pay. It
/// saves a third of the instructions.
std::size_t sorted_blocks(const Context& context, std::span<const Parameters> sets,
                          std::size_t task_sets) {
    if (runtime::tuned(context, "wlcss.sort_sets") == 0) {
        return 0;
    }
    std::array<std::uint8_t, pair_limit> filled{};
    std::size_t blocks = 0;
    for (const Parameters& set : sets) {
        std::uint8_t& count = filled[accepted_in_pairs(set)];
        blocks += count == 0 ? 1 : 0;
        count = static_cast<std::uint8_t>((count + 1) % task_sets);
    }
    return 3 * blocks <= 4 * ceil_div(sets.size(), task_sets) ? blocks : 0;
}

/// Channels and starts take registers, so they narrow the tile.
std::size_t tile_columns(const Walk& walk, std::size_t wanted, std::size_t lanes) {
    // With starts, AMD's compiler spills beyond 8 columns.
    const std::size_t widest = std::min(wanted, walk.carry != nullptr ? 8 : widest_tile / 2);
    const std::size_t held = walk.streams.channels + lanes * (walk.carry != nullptr ? 2 : 1);
    return std::clamp<std::size_t>(widest * (1 + std::max<std::size_t>(lanes, 2)) / held, 1,
                                   widest);
}

/// Chooses what a work-item does, and the program for it.
WalkPlan plan_tasks(const Context& context, const Walk& walk) {
    const bool starts = walk.carry != nullptr;
    const std::int64_t bound = checked_bound(walk.templates, walk.streams, walk.sets, walk.table);
    const std::size_t paired = pair_lanes(context, walk, bound);
    const bool pairs = paired != 0;
    // A carried column keeps one type, whatever samples come later.
    const bool floats = !pairs && !starts && fits_floats(walk, bound) &&
                        runtime::tuned(context, "wlcss.floats") != 0;
    const std::size_t sets = walk.sets.size();
    const std::size_t set_lanes = pairs ? paired : runtime::tuned(context, "wlcss.set_lanes");
    const bool across_sets = pairs || (!starts && fills_tasks(sets, set_lanes));

    WalkPlan plan;
    plan.floats = floats;
    plan.group = runtime::fit_group(context.device(), runtime::tuned(context, "wlcss.group")).x;
    plan.lanes = across_sets ? set_lanes : runtime::tuned(context, "wlcss.stream_lanes");
    plan.segment_lanes = across_sets ? 1 : plan.lanes;
    const std::size_t task_sets = across_sets ? set_lanes * (pairs ? 2 : 1) : 1;
    const std::size_t sorted = pairs ? sorted_blocks(context, walk.sets, task_sets) : 0;
    plan.sorted_sets = sorted != 0;
    plan.set_blocks = plan.sorted_sets ? sorted : ceil_div(sets, task_sets);
    plan.extents.sets = static_cast<std::uint32_t>(plan.sorted_sets ? sorted * task_sets : sets);
    plan.columns = tile_columns(
        walk, runtime::tuned(context, pairs ? "wlcss.pair_columns" : "wlcss.columns"), plan.lanes);
    plan.run_in = round_up(3 * walk.templates.longest + 32, plan.columns);
    plan.lane_defines = {{"LANES", plan.lanes},      {"ACROSS_SETS", across_sets},
                         {"INTERLEAVE", plan.group}, {"FLOAT_SCORES", floats},
                         {"PAIRS", pairs},           {"STARTS", starts}};
    plan.defines = plan.lane_defines;
    plan.defines.add({"COLUMNS", plan.columns})
        .add({"CHANNELS", walk.streams.channels})
        .add({"SYMBOL_TABLE", walk.table.symbols != 0})
        .add({"SORTED_SETS", plan.sorted_sets})
        .add({"TRACE", walk.trace});
    return plan;
}

/// Gives every task on so many segments a slot.
void count_tasks(const Walk& walk, std::size_t segments, WalkPlan& plan) {
    plan.extents = {plan.extents.sets, static_cast<std::uint32_t>(segments),
                    static_cast<std::uint32_t>(walk.templates.longest)};
    plan.tasks_per_template = plan.set_blocks * ceil_div(segments, plan.segment_lanes);
    plan.tasks = checked_product(plan.tasks_per_template, walk.templates.segments.size());
    plan.slots = round_up(plan.tasks, plan.group);
}

/// Cuts the streams into pieces if whole ones would leave the device idle.
bool try_pieces(const Context& context, const Walk& walk, std::size_t most_slots, WalkPlan& plan) {
    const std::size_t wanted_tasks =
        context.device().compute_units * runtime::tuned(context, "wlcss.pieces_per_unit");
    const std::size_t blocks = wanted_tasks / (plan.set_blocks * walk.templates.segments.size());
    const std::size_t pieces = std::max<std::size_t>(blocks, 1) * plan.segment_lanes;
    std::size_t piece =
        std::max(round_up(ceil_div(walk.streams.total, pieces), plan.columns), plan.run_in);
    for (; 2 * piece + plan.run_in <= walk.streams.longest; piece *= 2) {
        count_tasks(walk, count_pieces(walk.streams, piece), plan);
        if (plan.slots <= most_slots) {
            plan.piece = piece;
            return true;
        }
    }
    return false;
}

} // namespace

HostArray sorted_set_table(const WalkPlan& plan, std::span<const Parameters> sets) {
    std::vector<std::int32_t> order(sets.size());
    std::iota(order.begin(), order.end(), 0);
    const auto accepted = [&](std::int32_t index) { return accepted_in_pairs(sets[index]); };
    std::sort(order.begin(), order.end(),
              [&](std::int32_t a, std::int32_t b) { return accepted(a) < accepted(b); });
    HostArray table(DType::i32, {plan.extents.sets, 4});
    auto next = table.values<std::int32_t>().begin();
    for (std::size_t row = 0, taken = 0; row < plan.extents.sets; ++row) {
        const bool opens_task = row % (2 * plan.lanes) == 0;
        if (opens_task ||
            (taken < order.size() && accepted(order[taken]) == accepted(order[taken - 1]))) {
            ++taken;
        }
        const std::int32_t index = order[taken - 1];
        const std::array values{sets[index].reward, sets[index].penalty, accepted(index), index};
        next = std::copy(values.begin(), values.end(), next);
    }
    return table;
}

WalkPlan plan_walk(const Context& context, const Walk& walk) {
    const Device& device = context.device();
    WalkPlan plan = plan_tasks(context, walk);
    const std::size_t slot_words =
        walk.templates.longest * plan.lanes * (walk.carry != nullptr ? 2 : 1);
    const std::size_t scratch_bytes =
        std::min({device.max_allocation, device.memory / 16, std::size_t{2} << 30U});
    const std::size_t most_slots =
        std::max<std::size_t>(scratch_bytes / 4 / slot_words / plan.group, 1) * plan.group;

    if (!try_pieces(context, walk, most_slots, plan)) {
        count_tasks(walk, walk.streams.segments.size(), plan);
        if (walk.carry != nullptr) {
            // Even a whole stream goes on from a column, as a piece does.
            plan.piece = walk.streams.longest;
        } else {
            const std::size_t wanted =
                device.compute_units * runtime::tuned(context, "wlcss.items_per_unit");
            plan.slots = std::min({plan.slots, most_slots, round_up(wanted, plan.group)});
        }
    }
    plan.column_words = plan.slots * slot_words;
    return plan;
}

} // namespace powertrain::wlcss
