#include <powertrain/wlcss/spot.hpp>

#include <algorithm>

#include "wlcss/contests.hpp"
#include "wlcss/frames.hpp"

namespace powertrain::wlcss {

struct Spotter::State {
    State(const Context& on, Model checked, const SpotOptions& options)
        : context(on), model(std::move(checked)), step(model.frames ? model.frames->step : 1),
          finder(on, model, options), framer(model.channels(), step) {
        begin();
    }

    void begin() {
        samples = 0;
        range = {};
        if (model.frames) {
            by_gain = std::make_unique<GainContest>(model, *model.frames);
        } else {
            by_similarity = std::make_unique<SimilarityContest>(model);
        }
    }

    void settle(std::span<const Peak> peaks, std::uint64_t judged, std::vector<Hit>& hits) const {
        if (by_gain) {
            by_gain->settle(peaks, judged, hits);
        } else {
            by_similarity->settle(peaks, judged, hits);
        }
    }

    /// Takes the features of frames, or for a model without frames samples.
    void advance(std::span<const double> rows, std::vector<Hit>& hits) {
        if (rows.empty()) {
            return;
        }
        const std::vector<std::int32_t> levels =
            model.frames ? levels_of(*model.frames, rows) : levels_of(model.quantiser, rows);
        if (model.frames) {
            range.add(*model.frames, rows);
            by_gain->add_frames(levels, samples);
        }
        const std::vector<Peak> peaks = finder.advance(levels);
        settle(peaks, finder.judged(), hits);
    }

    Context context;
    Model model;
    std::size_t step;
    PeakFinder finder;
    Framer framer;
    RangeWatch range;
    /// Whichever suits the model.
    std::unique_ptr<GainContest> by_gain;
    std::unique_ptr<SimilarityContest> by_similarity;
    std::uint64_t samples = 0;
};

Spotter::Spotter(const Context& context, const Model& model, const SpotOptions& options) {
    check_model(model);
    state_ = std::make_unique<State>(context, model, options);
}

Spotter::Spotter(Spotter&&) noexcept = default;
Spotter& Spotter::operator=(Spotter&&) noexcept = default;
Spotter::~Spotter() = default;

std::vector<Hit> Spotter::push(std::span<const double> values) {
    State& state = *state_;
    check_values(state.model, values, "");
    const std::size_t channels = state.model.channels();
    std::vector<Hit> hits;
    while (!values.empty()) {
        const std::span<const double> block =
            values.first(std::min(values.size(), state.finder.block() * state.step * channels));
        state.samples += block.size() / channels;
        if (state.model.frames) {
            state.advance(state.framer.push(block), hits);
        } else {
            state.advance(block, hits);
        }
        values = values.subspan(block.size());
    }
    return hits;
}

std::vector<Hit> Spotter::finish() {
    State& state = *state_;
    std::vector<Hit> hits;
    state.advance(state.framer.finish(), hits);
    state.settle(state.finder.finish(), all_judged, hits);
    const std::string complaint = state.range.complaint(state.model.columns);
    state.begin();
    if (!complaint.empty()) {
        state.context.warn(complaint);
    }
    return hits;
}

std::size_t Spotter::delay() const noexcept {
    const State& state = *state_;
    const std::size_t reach = state.by_gain ? state.by_gain->reach() : state.by_similarity->reach();
    return (state.finder.window() + reach) * state.step;
}

std::vector<Hit> spot(const Context& context, const Model& model, std::span<const double> values,
                      const SpotOptions& options) {
    Spotter spotter(context, model, options);
    std::vector<Hit> hits = spotter.push(values);
    const std::vector<Hit> last = spotter.finish();
    hits.insert(hits.end(), last.begin(), last.end());
    return hits;
}

} // namespace powertrain::wlcss
