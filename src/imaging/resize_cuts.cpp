#include "imaging/resize_cuts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "imaging/resize_launch.hpp"
#include "imaging/resize_steps.hpp"
#include "runtime/driver.hpp"
#include "runtime/slot.hpp"
#include "runtime/stream.hpp"
#include "support/require.hpp"

namespace powertrain::imaging {
namespace {

/// Consecutive cuts, and the frames that they need, in rising order.
struct CutRun {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<std::size_t> frames;
};

class CutResize {
public:
    CutResize(const Context& context, std::span<const Cut> cuts, const BatchGeometry& geometry,
              const Writer& out, const ResizeOptions& options, const ResizeLimits& limits)
        : context_(context), cuts_(cuts), geometry_(geometry), out_(out), options_(options),
          limits_(limits), budget_(runtime::memory_budget(context, limits.memory)) {
        entries_.reserve(cuts.size() + 1);
        entries_.push_back(0);
        for (const Cut& cut : cuts) {
            entries_.push_back(
                entries_.back() +
                (options.patches ? entries_of(geometry.place(cut.crop.size).output, options) : 1));
        }
    }

    void run(std::span<const Reader> frames) const {
        const CutRun all = run_of(0, cuts_.size());
        std::size_t bytes = 0;
        for (const std::size_t frame : all.frames) {
            bytes += frames[frame].on_device() != nullptr ? 0 : frames[frame].bytes();
        }
        if (bytes == 0 && out_.on_device() != nullptr) {
            std::vector<Array> arrays;
            for (const std::size_t frame : all.frames) {
                arrays.push_back(*frames[frame].on_device());
            }
            launch(all, arrays, *out_.on_device());
        } else if (bytes > 0 && bytes <= budget_.total / 4 && all.frames.size() < cuts_.size()) {
            run_with_resident(frames, all);
        } else {
            run_in_pieces(frames, bytes, all.frames.size());
        }
    }

private:
    [[nodiscard]] CutRun run_of(std::size_t begin, std::size_t end) const {
        CutRun run{begin, end, {}};
        for (const Cut& cut : cuts_.subspan(begin, end - begin)) {
            const auto at = std::lower_bound(run.frames.begin(), run.frames.end(), cut.frame);
            if (at == run.frames.end() || *at != cut.frame) {
                run.frames.insert(at, cut.frame);
            }
        }
        return run;
    }

    static std::vector<Reader> inputs_of(const CutRun& run, std::span<const Reader> frames) {
        std::vector<Reader> inputs;
        inputs.reserve(run.frames.size());
        for (const std::size_t frame : run.frames) {
            inputs.push_back(frames[frame]);
        }
        return inputs;
    }

    /// Frames that several boxes share are uploaded once, and stay while the results stream out.
    void run_with_resident(std::span<const Reader> frames, const CutRun& all) const {
        runtime::drive(
            context_, {.pieces = 1,
                       .piece = [&](std::size_t) { return runtime::Piece{inputs_of(all, frames)}; },
                       .launch =
                           [&](std::size_t, std::span<const Array> inputs, auto) {
                               std::vector<Reader> resident(frames.size());
                               for (std::size_t index = 0; index < inputs.size(); ++index) {
                                   resident[all.frames[index]] = inputs[index];
                               }
                               run(resident);
                           }});
    }

    void run_in_pieces(std::span<const Reader> frames, std::size_t bytes,
                       std::size_t frames_used) const {
        // Where a device could read pictures in place, only small ones gain by sharing a launch.
        const bool packs =
            !context_.device().shares_host_memory || bytes / frames_used < std::size_t{256} << 10U;
        const std::vector<CutRun> runs = plan(frames, bytes, packs);
        runtime::DrivenJob job{
            .pieces = runs.size(),
            .piece =
                [&](std::size_t index) {
                    const CutRun& run = runs[index];
                    return runtime::Piece{inputs_of(run, frames),
                                          {out_.slice(0, entries_[run.begin], entries_[run.end])}};
                },
            .launch = [&](std::size_t index, auto inputs,
                          auto outputs) { launch(runs[index], inputs, outputs[0]); },
            .pack_inputs = packs};
        if (limits_.progress) {
            job.progress = [&](std::size_t done, std::size_t) {
                limits_.progress(done == 0 ? 0 : runs[done - 1].end, cuts_.size());
            };
        }
        runtime::drive(context_, job);
    }

    [[nodiscard]] std::vector<CutRun> plan(std::span<const Reader> frames, std::size_t bytes,
                                           bool packs) const {
        /// The driver aligns each picture, and holds a record and a task for it.
        constexpr std::size_t overhead = 2048;
        const std::size_t entry_bytes =
            out_.on_device() != nullptr ? 0 : out_.bytes() / out_.extent(0);
        const std::size_t most =
            std::min(budget_.total / runtime::held_copies(context_), budget_.largest);
        const std::size_t preferred =
            runtime::preferred_piece_bytes(bytes + entry_bytes * entries_.back());
        const bool out_in_place = runtime::needs_no_slot(context_.device(), out_);

        std::vector<CutRun> runs;
        /// The piece that last took each frame, from 1.
        std::vector<std::size_t> holder(frames.size());
        std::size_t begin = 0;
        std::size_t held = 0;
        std::size_t moved = 0;
        for (std::size_t index = 0; index < cuts_.size(); ++index) {
            const Reader& frame = frames[cuts_[index].frame];
            const std::size_t in = frame.on_device() != nullptr ? 0 : frame.bytes();
            const std::size_t out = (entries_[index + 1] - entries_[index]) * entry_bytes;
            require_picture_fits(context_, in, out, limits_.memory);
            const auto added = [&] {
                return holder[cuts_[index].frame] == runs.size() + 1 ? 0 : in + overhead;
            };
            if (index > begin && (held + added() + out > most || moved >= preferred)) {
                runs.push_back(run_of(std::exchange(begin, index), index));
                held = moved = 0;
            }
            const bool in_place = !packs && runtime::needs_no_slot(context_.device(), frame);
            held += added() + out;
            moved += (in_place ? 0 : added()) + (out_in_place ? 0 : out);
            holder[cuts_[index].frame] = runs.size() + 1;
        }
        runs.push_back(run_of(begin, cuts_.size()));
        return runs;
    }

    void launch(const CutRun& run, std::span<const Array> arrays, const Array& out) const {
        std::vector<Frame> frames;
        frames.reserve(arrays.size());
        for (const Array& array : arrays) {
            frames.push_back(frame_of(context_, array, options_));
        }
        std::vector<std::size_t> order(run.end - run.begin);
        std::iota(order.begin(), order.end(), run.begin);
        const auto lies_apart = [&](const Frame& frame) {
            return frame.samples.buffer() != frames[0].samples.buffer();
        };
        if (std::any_of(frames.begin(), frames.end(), lies_apart)) {
            std::stable_sort(order.begin(), order.end(),
                             [&](std::size_t first, std::size_t second) {
                                 return cuts_[first].frame < cuts_[second].frame;
                             });
        }
        with_dense_rows(context_, out, options_, [&](const Array& dense) {
            ResizeLauncher launcher(context_, dense, options_);
            for (const std::size_t index : order) {
                const Cut& cut = cuts_[index];
                const auto at = std::lower_bound(run.frames.begin(), run.frames.end(), cut.frame);
                launcher.add(frames[static_cast<std::size_t>(at - run.frames.begin())], cut.crop,
                             geometry_.place(cut.crop.size), entries_[index] - entries_[run.begin]);
            }
            launcher.flush();
        });
    }

    const Context& context_;
    std::span<const Cut> cuts_;
    const BatchGeometry& geometry_;
    const Writer& out_;
    const ResizeOptions& options_;
    const ResizeLimits& limits_;
    runtime::MemoryBudget budget_;
    /// Where each cut's result begins along the first axis, and where the last one ends.
    std::vector<std::size_t> entries_;
};

} // namespace

void resize_cuts(const Context& context, std::span<const Reader> frames, std::span<const Cut> cuts,
                 const BatchGeometry& geometry, const Writer& out, const ResizeOptions& options,
                 const ResizeLimits& limits) {
    if (cuts.empty()) {
        return;
    }
    const bool interleaved = std::all_of(frames.begin(), frames.end(), [&](const Reader& frame) {
        return is_interleaved(frame, options);
    });
    std::vector<Reader> sources;
    sources.reserve(frames.size());
    for (const Reader& frame : frames) {
        require(!runtime::overlap_on_device(frame, out), "resize: the output overlaps the input");
        sources.push_back(runtime::safe_from(interleaved ? with_channels_last(frame) : frame, out));
    }
    ResizeOptions as_stored = options;
    as_stored.layout_in = interleaved ? Layout::hwc : options.layout_in;
    CutResize(context, cuts, geometry, out, as_stored, limits).run(sources);
}

} // namespace powertrain::imaging
