#include "wlcss/rehearsal.hpp"

#include <algorithm>
#include <numeric>

#include "wlcss/claims.hpp"
#include "wlcss/contests.hpp"
#include "wlcss/frames.hpp"
#include "wlcss/thresholds.hpp"

namespace powertrain::wlcss {
namespace {

Recording joined_by_rest(const Dataset& data) {
    const RealSeries& series = data.series;
    const std::vector<double> rest = resting_sample(series);
    const std::size_t pause = std::max<std::size_t>(median_length(series) / 2, 1);
    Recording joined{series.channels()};
    for (std::size_t index = 0; index <= series.size(); ++index) {
        for (std::size_t sample = 0; sample < pause; ++sample) {
            joined.values.insert(joined.values.end(), rest.begin(), rest.end());
        }
        if (index < series.size()) {
            const std::size_t start = joined.values.size() / joined.channels;
            joined.events.push_back({start, start + series.length(index) - 1, data.labels[index]});
            joined.values.insert(joined.values.end(), series[index].begin(), series[index].end());
        }
    }
    return joined;
}

/// The part of a recording that is judged, as frames.
struct Stage {
    std::vector<std::int32_t> levels;
    std::size_t samples = 0;
    std::vector<Event> events;
    /// By class and template, the index of its own event, or -1.
    std::vector<std::vector<std::ptrdiff_t>> own_events;
};

/// All of it, if so many sets can be judged on it within the budget; else an even share of the
/// events, with the background next to them.
Stage set_stage(const TrainingSet& training, const Frames& frames, const Recording& whole,
                std::size_t sets) {
    // Following where paths start doubles the work of a cell.
    const double per_frame = 2 * static_cast<double>(sets) * training.cells_per_set() /
                             static_cast<double>(training.series.offset(training.series.size()));
    const std::size_t affordable = static_cast<std::size_t>(work_budget / per_frame) * frames.step;
    const std::size_t total = whole.values.size() / whole.channels;
    const std::size_t count = whole.events.size();
    const double part = std::min(static_cast<double>(affordable) / static_cast<double>(total), 1.0);
    const auto wanted = static_cast<std::size_t>(part * static_cast<double>(count));
    const auto judged = training.even_share(std::max(wanted, fewest_judged));
    std::vector<std::pair<std::size_t, std::size_t>> kept;
    Stage stage;
    for (std::size_t gesture = 0; gesture < judged.size(); ++gesture) {
        stage.own_events.emplace_back(training.model.classes[gesture].templates.size(), -1);
        for (const std::size_t index : judged[gesture]) {
            kept.emplace_back(index, gesture);
        }
    }
    std::sort(kept.begin(), kept.end());
    const std::size_t widest = part == 1 ? total
                                         : std::max(affordable / (2 * kept.size()),
                                                    longest_template(training.model) * frames.step);
    std::vector<double> values;
    for (const auto& [index, gesture] : kept) {
        const Event& event = whole.events[index];
        const std::size_t before =
            index == 0 ? event.start : (event.start - whole.events[index - 1].end) / 2;
        const std::size_t after = index + 1 == count
                                      ? total - 1 - event.end
                                      : (whole.events[index + 1].start - event.end - 1) / 2;
        const std::size_t first = event.start - std::min(before, widest);
        const std::size_t length = event.end + 1 + std::min(after, widest) - first;
        if (const std::int32_t own = training.own_templates[index]; own >= 0) {
            stage.own_events[gesture][own] = std::ssize(stage.events);
        }
        stage.events.push_back(
            {stage.samples + event.start - first, stage.samples + event.end - first, event.label});
        const auto taken =
            std::span(whole.values).subspan(first * whole.channels, length * whole.channels);
        values.insert(values.end(), taken.begin(), taken.end());
        stage.samples += length;
    }
    stage.levels = levels_of(frames, features_of(values, whole.channels, frames.step));
    return stage;
}

/// The winners under each of `trials`, which differ in their quiet distances and from the model's
/// own frames in nothing else.
std::vector<std::vector<Hit>> spot_leaving_out(const Context& context, const Model& model,
                                               std::span<const Frames> trials, const Stage& stage) {
    PeakFinder finder(context, model, {});
    std::vector<GainContest> contests;
    for (const Frames& trial : trials) {
        contests.emplace_back(model, trial);
    }
    std::vector<std::vector<Hit>> winners(trials.size());
    const std::size_t step = trials[0].step;
    const auto touches_its_own = [&](const Peak& peak) {
        const std::ptrdiff_t own = stage.own_events[peak.gesture][peak.template_index];
        return own >= 0 && peak.end >= stage.events[own].start / step &&
               peak.start <= stage.events[own].end / step;
    };
    std::span<const std::int32_t> rest = stage.levels;
    for (bool more = true; more;) {
        const auto block =
            rest.first(std::min(rest.size(), finder.block() * template_channels(model)));
        rest = rest.subspan(block.size());
        more = !block.empty();
        std::vector<Peak> peaks = more ? finder.advance(block) : finder.finish();
        std::erase_if(peaks, touches_its_own);
        for (std::size_t trial = 0; trial < trials.size(); ++trial) {
            contests[trial].add_frames(block, stage.samples);
            contests[trial].settle(peaks, more ? finder.judged() : all_judged, winners[trial]);
        }
    }
    return winners;
}

/// Keeping the hits from `gain` on gives an F1 of 2 `correct` / `hits_and_events`.
struct GainCut {
    std::int32_t gain = 0;
    std::size_t correct = 0;
    std::size_t hits_and_events = 1;

    [[nodiscard]] bool beats(const GainCut& other) const {
        return correct * other.hits_and_events > other.correct * hits_and_events;
    }
};

/// Of equally good cuts, the lowest.
GainCut best_cut(const std::vector<Hit>& hits, std::span<const Event> events) {
    const std::vector<bool> correct = claim_events(hits, events);
    std::vector<std::size_t> order(hits.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return hits[a].score > hits[b].score; });
    GainCut best;
    GainCut cut{.hits_and_events = events.size()};
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
        cut = {hits[order[rank]].score, cut.correct + (correct[order[rank]] ? 1 : 0),
               cut.hits_and_events + 1};
        if ((rank + 1 == order.size() || hits[order[rank + 1]].score < cut.gain) &&
            !best.beats(cut)) {
            best = cut;
        }
    }
    return best;
}

} // namespace

Frames rehearse_spotting(const Context& context, const TrainingSet& training, const Dataset& data,
                         const Recording* recording, std::span<const Parameters> sets,
                         const Progress& progress) {
    const std::size_t background =
        recording == nullptr
            ? 0
            : (recording->values.size() - data.series.values().size()) / recording->channels;
    Model model = training.model;
    Frames& frames = model.frames.value(); // NOLINT(bugprone-unchecked-optional-access)
    const Stage stage = background == 0
                            ? set_stage(training, frames, joined_by_rest(data), sets.size())
                            : set_stage(training, frames, *recording, sets.size());
    // Made-up rest is perfectly still, and says nothing of how much real rest moves.
    const std::vector<int> quiet_percents =
        background == 0 ? std::vector{50} : std::vector{50, 35, 70};
    Frames best;
    GainCut best_gain;
    std::vector<Hit> best_hits;
    for (std::size_t set = 0; set < sets.size(); ++set) {
        frames.parameters = sets[set];
        std::vector<Frames> trials;
        for (const int percent : quiet_percents) {
            trials.emplace_back(frames).quiet = percent * training.unit_distance() / 100;
        }
        std::vector<std::vector<Hit>> winners = spot_leaving_out(context, model, trials, stage);
        for (std::size_t trial = 0; trial < trials.size(); ++trial) {
            if (const GainCut cut = best_cut(winners[trial], stage.events);
                set + trial == 0 || cut.beats(best_gain)) {
                best = trials[trial];
                best_gain = cut;
                best_hits = std::move(winners[trial]);
            }
        }
        if (progress) {
            progress(set + 1, sets.size());
        }
    }
    // New gestures gain less than the weakest that was found. If none was, as with one example of
    // each class, a quarter of a perfect match is a guess.
    const auto typical = static_cast<std::int64_t>(median_length(data.series) / best.step);
    best.threshold = static_cast<std::int32_t>(
        std::max<std::int64_t>(best_gain.correct != 0 ? std::int64_t{4} * best_gain.gain / 5
                                                      : best.parameters.reward * typical / 4,
                               1));
    std::erase_if(best_hits, [&](const Hit& hit) { return hit.score < best.threshold; });
    const SpotEvaluation result = evaluate_hits(best_hits, stage.events);
    best.validation = {result.events, background, result.precision, result.recall, result.f1};
    return best;
}

} // namespace powertrain::wlcss
