#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/builtin_kernel.hpp"
#include "wlcss/walk.hpp"

namespace powertrain::wlcss {

/// These three are as in cl/wlcss/tasks.cl and walk.cl.
struct WalkExtents {
    std::uint32_t sets;
    std::uint32_t segments;
    std::uint32_t longest_template;
};

struct WalkLaunch {
    enum Begins : std::int32_t { from_zero, from_entry, from_column };

    std::uint64_t first_task;
    std::uint64_t end_task;
    std::int32_t from;
    std::int32_t to;
    Begins begins;
    std::uint32_t check;
    std::uint32_t position;
    std::uint32_t symbols;
};

struct WalkStrides {
    std::int64_t set;
    std::int64_t pattern;
    std::int64_t stream_or_sample;
};

/// How a Walk is laid over the device.
struct WalkPlan {
    /// For seams.cl, which needs fewer and so is built less often, and for walk.cl.
    runtime::Defines lane_defines;
    runtime::Defines defines;
    /// Whether scores, and a table's distances, are floats on the device.
    bool floats = false;
    /// Whether the sets are sorted so that each task's have one accepted distance.
    bool sorted_sets = false;
    /// Work-items in a group, lanes in a task, and samples in a tile.
    std::size_t group = 1;
    std::size_t lanes = 1;
    std::size_t columns = 1;
    /// The segments that a task takes, and the tasks that those need for all the sets.
    std::size_t segment_lanes = 1;
    std::size_t set_blocks = 1;
    WalkExtents extents{};
    std::size_t tasks_per_template = 0;
    std::size_t tasks = 0;
    /// Tasks that can hold a column at once, and the words that they take.
    std::size_t slots = 0;
    std::size_t column_words = 0;
    /// The length of the pieces that streams are cut into, or 0. Pieces have a slot each.
    std::size_t piece = 0;
    /// The samples before a piece from which its first column is guessed.
    std::size_t run_in = 0;
};

/// For a plan with `sorted_sets`, i32 rows of R, P, E and the set's index. The last set with each
/// accepted distance is repeated to fill its task.
HostArray sorted_set_table(const WalkPlan& plan, std::span<const Parameters> sets);

/// Refuses what cannot be scored exactly.
WalkPlan plan_walk(const Context& context, const Walk& walk);

} // namespace powertrain::wlcss
