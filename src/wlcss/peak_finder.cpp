#include "wlcss/peak_finder.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "runtime/builtin_kernel.hpp"
#include "support/arithmetic.hpp"
#include "support/require.hpp"
#include "wlcss/thresholds.hpp"
#include "wlcss/walk.hpp"

namespace powertrain::wlcss {
namespace {

/// As in cl/wlcss/peaks.cl.
struct FoundPeak {
    std::uint32_t pattern;
    std::uint32_t sample;
    std::uint32_t start;
    std::int32_t score;
};

std::int32_t least_score(const Model& model, const Gesture& gesture, std::size_t pattern,
                         const SpotOptions& options) {
    if (!options.threshold) {
        return model.frames ? model.frames->threshold : gesture.spot_thresholds[pattern];
    }
    const std::size_t length = gesture.templates.length(pattern);
    if (!model.frames) {
        return trace_threshold(*options.threshold, gesture.parameters, length);
    }
    return std::max(*options.threshold < 1
                        ? trace_threshold(*options.threshold, model.frames->parameters, length)
                        : trace_threshold(*options.threshold, {}, 1),
                    1);
}

} // namespace

PeakFinder::PeakFinder(const Context& context, const Model& model, const SpotOptions& options)
    : context_(context), channels_(template_channels(model)), table_(model.table),
      on_traces_(options.on_traces) {
    require(options.window.value_or(1) >= 1 && options.window.value_or(1) <= max_window,
            "wlcss spot: the window is 1 to ", max_window, " samples, not ",
            options.window.value_or(1));
    const double threshold = options.threshold.value_or(0);
    require(!std::isnan(threshold), "wlcss spot: the threshold is not a number");
    require(model.frames || threshold <= 1, "wlcss spot: in a model without frames the threshold ",
            "is a share of the highest possible score, so at most 1, not ", threshold);
    const std::size_t step = model.frames ? model.frames->step : 1;
    for (const ClassRun& run :
         class_runs(model, model.frames ? &model.frames->parameters : nullptr)) {
        const DeviceSeries templates(context, run.templates);
        runs_.push_back(
            {run.parameters, templates, context.zeros(DType::u32, {templates.samples(), 2})});
    }
    std::vector<std::int32_t> limits;
    for (std::size_t index = 0; index < model.classes.size(); ++index) {
        const Gesture& gesture = model.classes[index];
        for (std::size_t pattern = 0; pattern < gesture.templates.size(); ++pattern) {
            const std::size_t length = gesture.templates.length(pattern);
            sources_.push_back({.gesture = index,
                                .template_index = pattern,
                                .length = length,
                                .least = least_score(model, gesture, pattern, options)});
            windows_.push_back(options.window ? ceil_div(*options.window, step) : length);
            limits.push_back(sources_.back().least);
            limits.push_back(static_cast<std::int32_t>(windows_.back()));
        }
    }
    limits_ = context.upload(limits, {limits.size()});
    window_ = *std::max_element(windows_.begin(), windows_.end());
    // Half the room is for the samples that are kept from the block before.
    const std::size_t room = std::min(batch_bytes(context), context.device().compute_units << 24U);
    block_ = std::max(room / 8 / std::max(sources_.size(), channels_), 2 * window_);
}

/// Makes room for more samples after those that peaks still to be judged can see.
void PeakFinder::widen_traces(std::size_t samples) {
    const std::size_t kept = std::min<std::uint64_t>(samples_, 2 * window_);
    for (Array* array : {&traces_, &starts_}) {
        const Array wider = context_.empty(DType::i32, {sources_.size(), kept + samples});
        if (kept != 0) {
            copy_into(context_, array->slice(1, array->extent(1) - kept, array->extent(1)),
                      wider.slice(1, 0, kept));
        }
        *array = wider;
    }
}

std::vector<Peak> PeakFinder::advance(std::span<const std::int32_t> levels) {
    IntegerSeries series(channels_);
    series.add(levels);
    const DeviceSeries stream(context_, series);
    widen_traces(stream.samples());
    const std::size_t width = traces_.extent(1);
    const Array fresh = traces_.slice(1, width - stream.samples(), width);
    std::size_t row = 0;
    for (const Run& run : runs_) {
        const Array rows = fresh.slice(0, row, row + run.templates.size());
        const Carry carry{run.columns, starts_, static_cast<std::uint32_t>(samples_)};
        run_walk(context_, {layout_of(run.templates),
                            layout_of(stream),
                            {&run.parameters, 1},
                            table_,
                            rows.reshape({1, rows.extent(0), rows.extent(1)}),
                            true,
                            &carry});
        row += run.templates.size();
    }
    samples_ += stream.samples();
    if (on_traces_) {
        on_traces_(fresh.download());
    }
    return judge_until(samples_ - std::min<std::uint64_t>(samples_, window_));
}

std::vector<Peak> PeakFinder::finish() {
    std::vector<Peak> last = judge_until(samples_);
    for (const Run& run : runs_) {
        fill(context_, run.columns, 0);
    }
    samples_ = judged_ = 0;
    return last;
}

std::vector<Peak> PeakFinder::judge_until(std::uint64_t end) {
    if (end <= judged_) {
        return {};
    }
    const std::size_t width = traces_.extent(1);
    const std::uint64_t origin = samples_ - width;
    std::size_t most = 0;
    for (const std::size_t window : windows_) {
        most += (end - judged_) / (window + 1) + 1;
    }
    const Array found = context_.empty(DType::u8, {most * sizeof(FoundPeak)});
    const Array counter = context_.zeros(DType::u32, {1});
    runtime::builtin_kernel(context_, "wlcss/peaks.cl", "find_peaks", {}, 256)(
        {end - judged_, sources_.size()}, traces_, starts_, static_cast<std::int32_t>(width),
        static_cast<std::int32_t>(judged_ - origin), static_cast<std::int32_t>(end - origin),
        limits_, found, counter);
    judged_ = end;

    std::vector<FoundPeak> peaks(counter.download().values<std::uint32_t>()[0]);
    const Shape bytes{peaks.size() * sizeof(FoundPeak)};
    if (!peaks.empty()) {
        found.slice(0, 0, bytes[0]).download_into({peaks.data(), {DType::u8, bytes}});
    }
    std::sort(peaks.begin(), peaks.end(), [](const FoundPeak& a, const FoundPeak& b) {
        return std::tie(a.sample, a.pattern) < std::tie(b.sample, b.pattern);
    });
    std::vector<Peak> placed;
    for (const FoundPeak& peak : peaks) {
        Peak& next = placed.emplace_back(sources_[peak.pattern]);
        next.end = origin + peak.sample;
        // Starts wrap round on the device, but the distance to the end is right.
        next.start = next.end - (static_cast<std::uint32_t>(next.end) - peak.start);
        next.score = peak.score;
    }
    return placed;
}

} // namespace powertrain::wlcss
