#include <powertrain/sinogram/correct.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "runtime/array_checks.hpp"
#include "runtime/builtin_kernel.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/repairs.hpp"
#include "sinogram/stack.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// As a stack with the detector's rows outermost.
Array checked_frames(const Context& context, std::string_view role, const Array& frames,
                     const StackExtents& extents) {
    require_dtype(role, frames, {DType::u8, DType::u16, DType::f32});
    require_not_empty(role, frames);
    const Shape frame{extents.slices, extents.columns};
    const bool stacked = frames.shape() == Shape{frames.extent(0), frame[0], frame[1]};
    require(stacked || frames.shape() == frame, role, " must be one or more frames of ", frame,
            ", like the radios, not ", frames.shape());
    require_within("sino correct", "frames", frames.extent(0), max_rows / 2);
    return input_stack(context, frames).swap_axes(0, 1);
}

/// As Run in beam.cl.
struct FlatRun {
    std::int32_t first;
    float time;
};

/// Calls `visit(run)` for each run of flats. Without frame numbers there is one.
template <class Visit> void for_each_flat_run(const CorrectOptions& options, const Visit& visit) {
    const std::vector<std::size_t>& flats = options.flat_frames;
    const std::vector<std::size_t>& radios = options.radio_frames;
    if (flats.empty()) {
        visit(FlatRun{0, 0});
    }
    for (auto first = flats.begin(), end = first; first != flats.end(); first = end) {
        const auto next_radio = std::upper_bound(radios.begin(), radios.end(), *first);
        end = next_radio == radios.end() ? flats.end()
                                         : std::lower_bound(first, flats.end(), *next_radio);
        visit(FlatRun{static_cast<std::int32_t>(first - flats.begin()),
                      static_cast<float>(*first + end[-1]) / 2});
    }
}

/// The runs, and one past the last.
std::vector<FlatRun> flat_runs(const CorrectOptions& options, std::size_t flats) {
    std::vector<FlatRun> runs;
    for_each_flat_run(options, [&](const FlatRun& run) { runs.push_back(run); });
    runs.push_back({as_int(flats), 0});
    return runs;
}

HostArray table_of_runs(const std::vector<FlatRun>& runs) {
    return HostArray::copy_of(HostView(runs.data(), {DType::i32, {runs.size(), 2}}));
}

/// For each radio, a run and the way from it to the next.
HostArray table_of_moments(const std::vector<FlatRun>& runs, std::span<const std::size_t> radios) {
    HostArray table(DType::f32, {radios.size(), 2});
    auto entry = table.values<float>().begin();
    std::size_t run = 0;
    for (const std::size_t radio : radios) {
        const auto time = static_cast<float>(radio);
        while (run + 2 < runs.size() && runs[run + 1].time <= time) {
            ++run;
        }
        const bool inside = run + 2 < runs.size() && time > runs[run].time;
        *entry++ = static_cast<float>(run);
        *entry++ = inside ? (time - runs[run].time) / (runs[run + 1].time - runs[run].time) : 0;
    }
    return table;
}

HostArray order_of_angles(std::span<const double> angles, std::size_t count) {
    HostArray table(DType::i32, {count});
    const auto order = table.values<std::int32_t>();
    std::iota(order.begin(), order.end(), 0);
    if (!angles.empty()) {
        std::stable_sort(order.begin(), order.end(),
                         [&](auto one, auto other) { return angles[one] < angles[other]; });
    }
    return table;
}

void require_frame_numbers(const CorrectOptions& options, std::size_t radios, std::size_t flats) {
    const auto fits = [](const std::vector<std::size_t>& numbers, std::size_t count) {
        return numbers.size() == count && std::adjacent_find(numbers.begin(), numbers.end(),
                                                             std::greater_equal()) == numbers.end();
    };
    require((options.radio_frames.empty() && options.flat_frames.empty()) ||
                (fits(options.radio_frames, radios) && fits(options.flat_frames, flats)),
            "sino correct: radio_frames and flat_frames must ascend, and number the ", radios,
            " radios and the ", flats, " flats");
    require(options.angles.empty() || options.angles.size() == radios, "sino correct: there are ",
            options.angles.size(), " angles for ", radios, " radios");
    require(std::all_of(options.angles.begin(), options.angles.end(),
                        [](double angle) { return std::isfinite(angle); }),
            "sino correct: an angle is not finite");
}

/// Every stack has the detector's rows outermost.
struct Correction {
    Array in;
    Array flats;
    Array darks;
    Array out;
    Array repairs;
};

/// Its groups take a row, and have at most as many work-items as `group_row` says.
Kernel correction_kernel(const Context& context, const Correction& work, bool drift,
                         std::string_view name, std::string_view group_row) {
    const std::size_t columns = work.in.extent(2);
    const std::size_t largest = runtime::tuned(context, group_row);
    const std::size_t lanes = runtime::tuned(context, "sino.correct.lanes");
    const auto has_vectors = [&](const Array& stack) {
        return runtime::row_alignment(stack, 2) >= lanes * size_of(stack.dtype());
    };
    // A CPU's vectors need no alignment, so one build serves it for all rows.
    const bool aligned =
        largest > 1 && columns % lanes == 0 && has_vectors(work.in) && has_vectors(work.out);
    return runtime::builtin_kernel(
        context, "sinogram/correct.cl", name,
        {{"SOURCE", work.in.dtype()},
         {"FLAT", work.flats.dtype()},
         {"DARK", work.darks.dtype()},
         {"LANES", lanes},
         {"ALIGNED", aligned},
         {"DRIFT", drift},
         {"ANGLES", runtime::tuned(context, "sino.correct.angles")}},
        {std::min(largest, std::max<std::size_t>(std::bit_ceil(ceil_div(columns, lanes)), 32))});
}

void launch_correction(const Context& context, const Correction& work, std::size_t dark_count,
                       const CorrectOptions& options) {
    const std::size_t rows = work.in.extent(0);
    const std::size_t angles = work.in.extent(1);
    const std::size_t columns = work.in.extent(2);
    const std::size_t flat_count = work.flats.extent(1);
    std::size_t run_count = 0;
    for_each_flat_run(options, [&](const FlatRun& /*run*/) { ++run_count; });
    Array runs;
    Array moments;
    if (run_count == 1) {
        runs = moments =
            runtime::cached_array(context, runtime::TableKey("sino.run", flat_count), [&] {
                return table_of_runs({{0, 0}, {as_int(flat_count), 0}});
            });
    } else {
        const std::vector<FlatRun> all = flat_runs(options, flat_count);
        std::vector<std::size_t> numbers = options.radio_frames;
        numbers.insert(numbers.end(), options.flat_frames.begin(), options.flat_frames.end());
        const auto table = [&](std::string_view name, FunctionRef<HostArray()> make) {
            return runtime::cached_array(
                context, runtime::TableKey(name, angles).with_list<std::size_t>(numbers), make);
        };
        runs = table("sino.runs", [&] { return table_of_runs(all); });
        moments =
            table("sino.moments", [&] { return table_of_moments(all, options.radio_frames); });
    }

    const auto launch = [&](std::string_view name, const Range& groups, const auto&... arguments) {
        const Kernel kernel =
            correction_kernel(context, work, run_count > 1, name,
                              name == "correct" ? "sino.correct.group" : "sino.correct.row_group");
        kernel(runtime::whole_groups(kernel, groups), arguments...);
    };
    const Array beams = context.empty(DType::f32, {rows, 1 + 2 * run_count, columns});
    const Array levels = context.empty(DType::f32, {rows, flat_count + dark_count});
    const Array facts = context.empty(DType::f32, {rows, angles, 2});
    const Array tallies = context.empty(DType::i32, {rows, columns});
    launch("prepare_beam", {1, rows}, WithOffset{work.flats}, steps_of(work.flats),
           WithOffset{work.darks}, steps_of(work.darks), WithOffset{beams}, steps_of(beams), levels,
           tallies, runs, WithOffset{work.repairs}, as_int(run_count), as_int(dark_count),
           static_cast<float>(options.flat_scale), int{options.repair}, as_int(columns));
    launch("correct", {1, ceil_div(angles, runtime::tuned(context, "sino.correct.angles")), rows},
           WithOffset{work.in}, steps_of(work.in), WithOffset{beams}, steps_of(beams),
           WithOffset{work.out}, steps_of(work.out), moments, facts, tallies, int{options.repair},
           int{options.minus_log}, as_int(columns), as_int(angles));
    if (options.repair) {
        const Array order = runtime::cached_array(
            context, runtime::TableKey("sino.order", angles).with_list<double>(options.angles),
            [&] { return order_of_angles(options.angles, angles); });
        launch("replace_blanks", {1, rows}, WithOffset{work.out}, steps_of(work.out), facts,
               tallies, order, WithOffset{work.repairs}, int{options.minus_log}, as_int(columns),
               as_int(angles));
    }
}

using RowsWork = FunctionRef<void(const Array& in, const Array& out, std::size_t first_row)>;

/// Cuts radios and a result of their shape into slabs of detector rows.
void stream_rows(const Context& context, const Reader& radios, const Writer& out, RowsWork work) {
    // Sinograms taken as they lie need no copy on a device that shares the host's memory.
    if (context.device().shares_host_memory && radios.in_memory() != nullptr &&
        out.in_memory() != nullptr && !out.is_contiguous() && out.swap_axes(0, 1).is_contiguous()) {
        const auto radios_of = [](const Section& rows) {
            return Section{{0, rows.origin[0], 0}, {rows.shape[1], rows.shape[0], rows.shape[2]}};
        };
        runtime::stream(context, radios, out.swap_axes(0, 1), {.grain = {1}}, radios_of,
                        [&](const Array& in, const Array& target, const Section& rows) {
                            work(in, target.swap_axes(0, 1), rows.origin[0]);
                        });
        return;
    }
    runtime::stream(context, radios, out, {.grain = {0, 1}},
                    [&](const Array& in, const Array& target, const Section& rows) {
                        work(in, target, rows.origin[1]);
                    });
}

} // namespace

Array correct(const Context& context, const Reader& radios, const Array& flats,
              const CorrectOptions& options) {
    Array out = context.empty(DType::f32, radios.shape());
    correct_into(context, radios, flats, out, options);
    return out;
}

void correct_into(const Context& context, const Reader& radios, const Array& flats,
                  const Writer& out, const CorrectOptions& options) {
    const StackExtents extents = radio_extents("sino correct", radios.shape());
    require_dtype("sino correct: the input", radios, {DType::u8, DType::u16, DType::f32});
    require_layout("sino correct: the output", out, DType::f32, radios.shape());
    require(options.flat_scale > 0 && std::isfinite(options.flat_scale),
            "sino correct: --flat-scale must be over 0, not ", options.flat_scale);
    const Array white = checked_frames(context, "sino correct: the flats", flats, extents);
    const Array dark =
        options.darks ? checked_frames(context, "sino correct: the darks", *options.darks, extents)
                      : white;
    require_frame_numbers(options, extents.angles, white.extent(1));
    const Array repairs = repairs_array(context, options.repairs, extents.slices);

    const auto launch = [&](const Array& in, const Array& target, std::size_t first_row) {
        require_output("sino correct", in, target, in.shape(), InPlace::allowed);
        const auto rows_of = [&](const Array& stack) {
            return stack.slice(0, first_row, first_row + in.extent(1));
        };
        const Array source = input_stack(context, in.swap_axes(0, 1));
        write_stack(context, target.swap_axes(0, 1), [&](const Array& stack) {
            launch_correction(context,
                              {source, rows_of(white), rows_of(dark), stack, rows_of(repairs)},
                              options.darks ? dark.extent(1) : 0, options);
        });
    };
    stream_rows(context, radios, out, launch);
    if (options.repair && !options.repairs) {
        report_repairs(context, repairs);
    }
}

} // namespace powertrain::sino
