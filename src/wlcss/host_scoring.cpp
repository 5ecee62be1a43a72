#include "wlcss/host_scoring.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/driver.hpp"
#include "support/arithmetic.hpp"
#include "support/require.hpp"
#include "wlcss/series_blocks.hpp"
#include "wlcss/walk.hpp"

namespace powertrain::wlcss {
namespace {

/// Some sets of some templates on some streams; or, of a stream that is too long to hold, a stretch
/// under one set.
struct ScorePiece {
    SeriesBlock templates;
    SeriesBlock streams;
    SeriesBlock sets;
    /// Counted over all the streams.
    std::size_t first_sample;
    std::size_t end_sample;
    bool is_stretch;
};

class PieceScorer {
public:
    PieceScorer(const Context& context, const HostScoring& job, const Writer& out)
        : context_(context), job_(job), out_(out), summary_(summary_of(job.streams)) {
        checked_bound(summary_of(job.templates), summary_, job.sets, job.table);
        const runtime::MemoryBudget budget = runtime::memory_budget(context, job.memory);
        // The launch takes as much again for starts and columns.
        most_ =
            std::min(budget.total / (2 * runtime::held_copies(context) + 2), budget.largest / 2);
        most_ = std::max<std::size_t>(most_ / 4, 1);
        preferred_ = out.on_device() != nullptr
                         ? most_
                         : std::min(most_, runtime::preferred_piece_bytes(out.bytes()) / 4);
        const std::size_t channels = summary_.channels;
        // A trace that no piece holds is cut into stretches, which many templates can share.
        constexpr std::size_t stretch = 1U << 16U;
        const std::size_t longest = summary_.longest <= most_ ? summary_.longest : stretch;
        const std::size_t least = job.trace ? std::min(longest, most_) : 1;
        const std::size_t step =
            std::clamp<std::size_t>(preferred_ / least, 1, job.templates.size());
        const std::size_t samples = most_ / std::max(channels, job.trace ? step : 1);
        // A card's launch sorts its sets, and the more there are the better they fill its tasks. So
        // a piece keeps them all if it goes to memory, where short runs are cheap to write.
        constexpr std::size_t shortest_run = 1024;
        const std::size_t run = preferred_ / job.sets.size();
        const bool all_sets = !job.trace && !context.device().shares_host_memory &&
                              out.in_memory() != nullptr && run >= shortest_run;
        const std::size_t most_streams = std::max<std::size_t>((all_sets ? run : most_) / step, 1);
        for (const SeriesBlock& templates : blocks_of(job.templates, most_ / channels, step)) {
            for (const SeriesBlock& streams : blocks_of(job.streams, samples, most_streams)) {
                add_pieces(templates, streams, samples);
            }
        }
    }

    void run() {
        runtime::drive(context_, {.pieces = pieces_.size(),
                                  .piece = [&](std::size_t index) { return places_of(index); },
                                  .launch = [&](std::size_t index, auto inputs,
                                                auto outputs) { launch(index, inputs, outputs); },
                                  .progress = job_.progress});
    }

private:
    void add_pieces(const SeriesBlock& templates, const SeriesBlock& streams, std::size_t samples) {
        const std::size_t first = job_.streams.offset(streams.first);
        const std::size_t end = job_.streams.offset(streams.first + streams.count);
        const std::size_t sets = job_.sets.size();
        if (end - first > std::max(samples, widest_tile)) {
            const std::size_t step =
                std::max(most_ / std::max(summary_.channels, templates.count), widest_tile);
            for (std::size_t set = 0; set < sets; ++set) {
                for (std::size_t at = first; at < end; at += step) {
                    pieces_.push_back(
                        {templates, streams, {set, 1}, at, std::min(at + step, end), true});
                }
            }
            return;
        }
        // Whole vectors of sets, where there is room for them.
        constexpr std::size_t vector = 32;
        const std::size_t per_set = templates.count * (job_.trace ? end - first : streams.count);
        const std::size_t step =
            std::clamp(round_up(preferred_ / per_set + 1, vector), std::size_t{1},
                       std::max<std::size_t>(most_ / per_set, 1));
        for (std::size_t set = 0; set < sets; set += step) {
            pieces_.push_back(
                {templates, streams, {set, std::min(step, sets - set)}, first, end, false});
        }
    }

    /// Neighbouring pieces on the same samples share one copy of them.
    [[nodiscard]] bool same_samples(std::size_t index, std::size_t other) const {
        return other < pieces_.size() &&
               pieces_[index].first_sample == pieces_[other].first_sample &&
               pieces_[index].end_sample == pieces_[other].end_sample;
    }

    /// The piece's values and, as a SeriesLayout needs, a tile's worth of valid ones after them.
    [[nodiscard]] Reader padded_samples(const ScorePiece& piece) const {
        const std::span<const std::int32_t> values =
            job_.streams.values().subspan(piece.first_sample * summary_.channels);
        const std::size_t count =
            (piece.end_sample - piece.first_sample + widest_tile) * summary_.channels;
        return {DType::i32, {count}, [values](const Shape& origin, const MutableHostView& part) {
                    const std::span<std::int32_t> to = part.values<std::int32_t>();
                    const auto from = values.subspan(std::min(origin[0], values.size()));
                    const auto rest =
                        std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
                    std::fill(rest, to.end(), values.back());
                }};
    }

    [[nodiscard]] runtime::Piece places_of(std::size_t index) const {
        const ScorePiece& piece = pieces_[index];
        const auto part = [](const Writer& whole, std::size_t axis, const SeriesBlock& block) {
            return whole.slice(axis, block.first, block.first + block.count);
        };
        runtime::Piece places;
        if (!same_samples(index, index - 1)) {
            places.inputs.push_back(padded_samples(piece));
        }
        const Writer out = part(part(out_, 0, piece.sets), job_.trace ? 1 : 2, piece.templates);
        if (job_.trace) {
            places.outputs.push_back(out.slice(2, piece.first_sample, piece.end_sample));
        } else if (piece.end_sample ==
                   job_.streams.offset(piece.streams.first + piece.streams.count)) {
            places.outputs.push_back(part(out, 1, piece.streams));
        }
        return places;
    }

    void take_streams(std::size_t index, const Array& samples) {
        const ScorePiece& piece = pieces_[index];
        std::vector<std::size_t> lengths(piece.streams.count,
                                         piece.end_sample - piece.first_sample);
        for (std::size_t at = 0; !piece.is_stretch && at < lengths.size(); ++at) {
            lengths[at] = job_.streams.length(piece.streams.first + at);
        }
        Array kept = samples;
        if (same_samples(index, index + 1)) {
            kept = context_.empty(DType::i32, samples.shape());
            copy_into(context_, samples, kept);
        }
        streams_ = lay_out(context_, summary_, lengths, kept);
    }

    void launch(std::size_t index, std::span<const Array> inputs, std::span<const Array> outputs) {
        const ScorePiece& piece = pieces_[index];
        if (index == 0 || piece.templates.first != pieces_[index - 1].templates.first) {
            templates_.emplace(
                context_, part_of(job_.templates, piece.templates.first, piece.templates.count));
        }
        if (!inputs.empty()) {
            take_streams(index, inputs[0]);
        }
        const auto sets = job_.sets.subspan(piece.sets.first, piece.sets.count);
        const DeviceSeries& templates = templates_.value(); // NOLINT(*-unchecked-optional-access)
        if (!piece.is_stretch) {
            run_walk(context_,
                     {layout_of(templates), streams_, sets, job_.table, outputs[0], job_.trace});
            return;
        }
        if (piece.first_sample == job_.streams.offset(piece.streams.first)) {
            columns_ = context_.zeros(DType::u32, {templates.samples(), 2});
        }
        const Array traces = context_.empty(DType::i32, {1, templates.size(), streams_.total});
        const Carry carry{columns_, context_.empty(DType::u32, traces.shape())};
        run_walk(context_,
                 {layout_of(templates), streams_, sets, job_.table, traces, true, &carry});
        if (!outputs.empty()) {
            const Array last = traces.slice(2, streams_.total - 1, streams_.total);
            copy_into(context_, job_.trace ? traces : last.swap_axes(1, 2), outputs[0]);
        }
    }

    const Context& context_;
    const HostScoring& job_;
    const Writer& out_;
    SeriesSummary summary_;
    /// The values in a piece's input or output: at most, and where there is a choice.
    std::size_t most_ = 0;
    std::size_t preferred_ = 0;
    std::vector<ScorePiece> pieces_;
    std::optional<DeviceSeries> templates_;
    SeriesLayout streams_;
    /// What a stretch hands on to the next.
    Array columns_;
};

} // namespace

Shape HostScoring::shape() const {
    return trace ? Shape{sets.size(), templates.size(), streams.offset(streams.size())}
                 : Shape{sets.size(), streams.size(), templates.size()};
}

void score_in_pieces(const Context& context, const HostScoring& job, const Writer& out) {
    require_layout(job.trace ? "wlcss trace: the output" : "wlcss score: the output", out,
                   DType::i32, job.shape());
    PieceScorer(context, job, out).run();
}

void score_into(const Context& context, const IntegerSeries& templates,
                const IntegerSeries& streams, std::span<const Parameters> sets, const Writer& out,
                const ScoreOptions& options) {
    score_in_pieces(context, {templates, streams, sets, options.table}, out);
}

void trace_into(const Context& context, const IntegerSeries& templates,
                const IntegerSeries& streams, std::span<const Parameters> sets, const Writer& out,
                const ScoreOptions& options) {
    score_in_pieces(context, {templates, streams, sets, options.table, true}, out);
}

} // namespace powertrain::wlcss
