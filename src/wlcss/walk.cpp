#include "wlcss/walk.hpp"

#include <algorithm>

#include "runtime/cached_array.hpp"
#include "support/arithmetic.hpp"
#include "wlcss/walk_plan.hpp"

namespace powertrain::wlcss {
namespace {

// A launch stays far below a display driver's watchdog: in all, and in any one work-item.
constexpr std::size_t launch_cells_per_unit = std::size_t{1} << 29U;
constexpr std::size_t launch_cells_per_lane = std::size_t{1} << 22U;

/// A list of i32 values, or of structs of them, on the device as `dtype`.
template <class T>
Array cached_list(const Context& context, std::span<const T> list, DType dtype = DType::i32) {
    runtime::TableKey key("wlcss.list", dtype);
    return runtime::cached_array(context, key.with_list(list), [&] {
        return HostArray::copy_of({list.data(), {DType::i32, {list.size_bytes() / 4}}}, dtype);
    });
}

Array cached_sets(const Context& context, const WalkPlan& plan, std::span<const Parameters> sets) {
    if (!plan.sorted_sets) {
        return cached_list(context, sets);
    }
    runtime::TableKey key("wlcss.sorted_sets", plan.lanes);
    return runtime::cached_array(context, key.with_list(sets),
                                 [&] { return sorted_set_table(plan, sets); });
}

class Walker {
public:
    Walker(const Context& context, const Walk& walk)
        : context_(context), walk_(walk), plan_(plan_walk(context, walk)),
          kernel_(runtime::builtin_kernel(context, "wlcss/walk.cl", "walk", plan_.defines,
                                          plan_.group)),
          sets_(cached_sets(context, plan_, walk.sets)),
          table_(walk.table.symbols == 0
                     ? sets_
                     : cached_list<std::int32_t>(context, walk.table.distances,
                                                 plan_.floats ? DType::f32 : DType::i32)),
          segments_(plan_.piece == 0 || plan_.extents.segments == 1
                        ? walk.streams.device_segments
                        : cut_into_pieces(context, walk.streams, plan_.piece)),
          columns_(context.empty(DType::u32, {plan_.column_words})), entries_(columns_),
          stale_(columns_) {}

    void run() {
        if (plan_.piece == 0) {
            walk_whole_streams();
        } else {
            walk_pieces();
        }
    }

private:
    [[nodiscard]] Kernel seam_kernel(std::string_view name) const {
        return runtime::builtin_kernel(context_, "wlcss/seams.cl", name, plan_.lane_defines,
                                       plan_.group);
    }

    /// The cost of moving one lane of a task on by one sample.
    [[nodiscard]] std::size_t column_cost(std::size_t task) const {
        return walk_.templates.length_at(task / plan_.tasks_per_template) * walk_.streams.channels;
    }

    [[nodiscard]] std::size_t launch_budget() const {
        return context_.device().compute_units * launch_cells_per_unit / plan_.lanes;
    }

    /// How many samples one launch takes a task in every slot on by.
    [[nodiscard]] std::size_t window(std::size_t first_task) const {
        const std::size_t cells = std::min(launch_budget() / plan_.slots, launch_cells_per_lane);
        return round_up(ceil_div(cells, column_cost(first_task)), plan_.columns);
    }

    /// Follows tasks over `launch`'s samples, a window at a time.
    void walk(WalkLaunch launch, const Array& columns) const {
        const Array& out = walk_.out;
        const WalkStrides strides{out.stride(0), out.stride(walk_.trace ? 1 : 2), out.stride(1)};
        const Carry* carry = walk_.carry;
        launch.position = carry != nullptr ? carry->position : 0;
        launch.symbols = static_cast<std::uint32_t>(walk_.table.symbols);
        const std::int64_t end = launch.to;
        const auto step = static_cast<std::int64_t>(window(launch.first_task));
        for (; launch.from < end; launch.from = launch.to) {
            launch.to = static_cast<std::int32_t>(std::min(launch.from + step, end));
            kernel_(std::min<std::size_t>(launch.end_task - launch.first_task, plan_.slots),
                    walk_.templates.samples, walk_.templates.device_segments, walk_.streams.samples,
                    segments_, sets_, table_, plan_.extents, launch, columns, entries_, stale_,
                    WithOffset{out}, carry != nullptr ? carry->starts : columns, strides);
            launch.begins = WalkLaunch::from_column;
        }
    }

    void walk_whole_streams() const {
        for (std::size_t first = 0, end = 0; first < plan_.tasks; first = end) {
            std::size_t longest = walk_.streams.longest;
            end = plan_.tasks;
            if (longest > window(first)) {
                // The tasks left for this template may have much shorter streams than the next's.
                const std::size_t done = first % plan_.tasks_per_template;
                const std::size_t block = done / plan_.set_blocks;
                const std::size_t left = walk_.streams.length_at(block * plan_.segment_lanes);
                if (4 * left < longest) {
                    longest = left;
                    end = first - done + plan_.tasks_per_template;
                }
            }
            // A slot serves task after task only if each is done within one launch.
            const std::size_t turns = std::max<std::size_t>(window(first) / longest, 1);
            end = std::min(end, first + turns * plan_.slots);
            walk(
                {first, end, 0, static_cast<std::int32_t>(longest), WalkLaunch::from_zero, 0, 0, 0},
                columns_);
        }
    }

    /// Guesses each piece's first column from a run-in, then walks again every piece whose guess
    /// differs from its predecessor's last column until none does. Each round settles at least
    /// the first such piece of a stream, so the result is exact however wrong the guesses are.
    void walk_pieces() {
        const Array& templates = walk_.templates.device_segments;
        const std::uint64_t lanes = plan_.tasks * plan_.lanes;
        const bool has_seams = plan_.extents.segments > walk_.streams.segments.size();
        entries_ = context_.empty(DType::u32, {plan_.column_words});
        if (has_seams) {
            stale_ = context_.zeros(DType::u32, {plan_.tasks + 1});
            const auto run_in = static_cast<std::int32_t>(plan_.run_in);
            walk({0, plan_.tasks, -run_in, 0, WalkLaunch::from_zero, 0, 0, 0}, entries_);
        }
        seam_kernel("open_streams")(lanes, templates, segments_, plan_.extents, lanes,
                                    walk_.carry != nullptr ? walk_.carry->columns : columns_,
                                    entries_);

        const auto piece = static_cast<std::int32_t>(plan_.piece);
        std::uint32_t check = 0;
        do {
            walk({0, plan_.tasks, 0, piece, WalkLaunch::from_entry, check, 0, 0}, columns_);
        } while (has_seams && any_seam_fails(++check));

        if (walk_.carry != nullptr) {
            seam_kernel("carry_columns")(
                {2 * walk_.templates.longest, walk_.templates.segments.size()}, templates,
                plan_.extents, columns_, walk_.carry->columns);
        }
    }

    [[nodiscard]] bool any_seam_fails(std::uint32_t check) const {
        const std::uint64_t lanes = plan_.tasks * plan_.lanes;
        seam_kernel("check_seams")(lanes, walk_.templates.device_segments, segments_, plan_.extents,
                                   lanes, columns_, entries_, stale_, check);
        std::uint32_t last_failed = 0;
        stale_.slice(0, plan_.tasks, plan_.tasks + 1).download_into({&last_failed, Shape{1}});
        return last_failed == check;
    }

    const Context& context_;
    const Walk& walk_;
    WalkPlan plan_;
    Kernel kernel_;
    // An array that the plan has no use for stands in as another, since a kernel needs a buffer.
    Array sets_;
    Array table_;
    Array segments_;
    Array columns_;
    Array entries_;
    Array stale_;
};

} // namespace

void run_walk(const Context& context, const Walk& walk) {
    if (walk.trace && !walk.out.is_contiguous(2)) {
        const Array dense = context.empty(DType::i32, walk.out.shape());
        run_walk(context, {walk.templates, walk.streams, walk.sets, walk.table, dense, true});
        copy_into(context, dense, walk.out);
        return;
    }
    Walker(context, walk).run();
}

} // namespace powertrain::wlcss
