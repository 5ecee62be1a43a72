#include "reference/gestures.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reference/wlcss.hpp"

namespace powertrain::reference {
namespace {

using Levels = std::span<const std::int32_t>;

/// The whole of M, with a border of zeros above and to the left.
class Matrix {
public:
    Matrix(std::size_t channels, const wlcss::DistanceTable& table, const wlcss::Parameters& set,
           Levels pattern, Levels stream)
        : rows_(pattern.size() / channels), width_(stream.size() / channels + 1),
          cells_((rows_ + 1) * width_), matches_(cells_.size()) {
        for (std::size_t at = width_; at < cells_.size(); ++at) {
            if (at % width_ == 0) {
                continue;
            }
            const std::int32_t distance =
                wlcss_distance(pattern.subspan((at / width_ - 1) * channels, channels),
                               stream.subspan((at % width_ - 1) * channels, channels), table);
            matches_[at] = distance <= set.accepted;
            cells_[at] = cells_[source(at)] + (matches_[at] ? set.reward : -set.penalty * distance);
        }
    }

    [[nodiscard]] Levels trace() const { return Levels(cells_).last(width_ - 1); }

    [[nodiscard]] bool is_first_maximum(std::size_t sample, std::size_t window) const {
        const std::size_t first = sample - std::min(sample, window);
        const Levels near =
            trace().subspan(first, std::min(sample + window + 1, width_ - 1) - first);
        return &*std::max_element(near.begin(), near.end()) == &trace()[sample];
    }

    [[nodiscard]] std::size_t start_of(std::size_t sample) const {
        std::size_t at = rows_ * width_ + sample + 1;
        while (source(at) >= width_ && source(at) % width_ != 0) {
            at = source(at);
        }
        return at % width_ - 1;
    }

private:
    /// Of equals, the diagonal neighbour, then the upper one, then the left.
    [[nodiscard]] std::size_t source(std::size_t at) const {
        const auto lower = [this](std::size_t a, std::size_t b) { return cells_[a] < cells_[b]; };
        return matches_[at] ? at - width_ - 1
                            : std::max({at - width_ - 1, at - width_, at - 1}, lower);
    }

    std::size_t rows_;
    std::size_t width_;
    std::vector<std::int32_t> cells_;
    std::vector<bool> matches_;
};

struct RankedPeak {
    wlcss::Hit hit;
    double rank;
};

void add_peaks(const wlcss::Model& model, wlcss::Hit hit, Levels stream,
               const wlcss::SpotOptions& options, std::vector<RankedPeak>& peaks) {
    const wlcss::Gesture& gesture = model.classes[hit.gesture];
    const std::size_t length = gesture.templates.length(hit.template_index);
    const Matrix matrix(model.channels(), model.table, gesture.parameters,
                        gesture.templates[hit.template_index], stream);
    const Levels trace = matrix.trace();
    const std::size_t window = options.window.value_or(length);
    const double reward = gesture.parameters.reward;
    const double threshold = options.threshold
                                 ? *options.threshold * (static_cast<double>(length) * reward)
                                 : gesture.spot_thresholds[hit.template_index];
    const bool per_class =
        std::any_of(model.classes.begin(), model.classes.end(),
                    [&](auto& other) { return other.parameters != gesture.parameters; });
    for (hit.end = (length - 1) / 2; hit.end < trace.size(); ++hit.end) {
        hit.score = trace[hit.end];
        if (hit.score >= threshold && matrix.is_first_maximum(hit.end, window)) {
            hit.start = matrix.start_of(hit.end);
            const auto longer =
                static_cast<double>(std::max<std::size_t>(length, hit.end - hit.start + 1));
            const double similarity = hit.score / (longer * reward);
            peaks.push_back({hit, per_class ? (similarity - gesture.threshold) /
                                                  std::max(1 - gesture.threshold, 1e-6)
                                            : similarity});
        }
    }
}

std::vector<std::int32_t> levels_of_frames(const wlcss::Frames& frames,
                                           std::span<const double> values) {
    const std::size_t channels = frames.cuts.size() / 2;
    const std::size_t samples = values.size() / channels;
    std::vector<std::int32_t> levels;
    for (std::size_t first = 0; first < samples; first += frames.step) {
        for (std::size_t feature = 0; feature < 2 * channels; ++feature) {
            const auto value = [&](std::size_t sample) {
                return values[std::min(sample, samples - 1) * channels + feature % channels];
            };
            double sum = 0;
            for (std::size_t at = first; at < first + frames.step; ++at) {
                sum += feature < channels ? value(at)
                                          : std::abs(value(at) - value(at == 0 ? 0 : at - 1));
            }
            const std::vector<double>& cuts = frames.cuts[feature];
            levels.push_back(
                static_cast<std::int32_t>(std::count_if(cuts.begin(), cuts.end(), [&](double cut) {
                    return cut < sum / static_cast<double>(frames.step);
                })));
        }
    }
    return levels;
}

/// Adds a template's candidates, in frames and with their gains as scores.
void add_candidates(const wlcss::Frames& frames, Levels pattern, wlcss::Hit hit, Levels stream,
                    std::vector<wlcss::Hit>& candidates) {
    const std::size_t width = frames.cuts.size();
    const auto is_quiet = [&](std::size_t frame) {
        bool quiet = true;
        for (std::size_t earlier = frame - std::min<std::size_t>(frame, 4); earlier < frame;
             ++earlier) {
            quiet &= wlcss_distance(stream.subspan(earlier * width, width),
                                    stream.subspan(frame * width, width), {}) <= frames.quiet;
        }
        return quiet;
    };
    const std::size_t length = pattern.size() / width;
    const std::int32_t reward = frames.parameters.reward;
    const Matrix matrix(width, {}, frames.parameters, pattern, stream);
    for (hit.end = 0; hit.end < matrix.trace().size(); ++hit.end) {
        if (!matrix.is_first_maximum(hit.end, length)) {
            continue;
        }
        hit.start = matrix.start_of(hit.end);
        const std::size_t span = hit.end - hit.start + 1;
        hit.score = matrix.trace()[hit.end] -
                    reward * static_cast<std::int32_t>(length - std::min(span, length)) / 2;
        for (std::size_t frame = hit.start; frame <= hit.end; ++frame) {
            hit.score -= is_quiet(frame) ? reward : 0;
        }
        if (length <= 2 * span && span <= 2 * length && hit.score >= 1) {
            candidates.push_back(hit);
        }
    }
}

std::vector<wlcss::Hit> spot_in_frames(const wlcss::Model& model, const wlcss::Frames& frames,
                                       std::span<const double> values, double threshold) {
    const std::vector<std::int32_t> stream = levels_of_frames(frames, values);
    std::vector<wlcss::Hit> candidates;
    for (std::size_t gesture = 0; gesture < model.classes.size(); ++gesture) {
        const wlcss::Gesture& own = model.classes[gesture];
        for (std::size_t index = 0; index < own.templates.size(); ++index) {
            add_candidates(frames, own.templates[index],
                           {.gesture = gesture, .template_index = index, .label = own.label},
                           stream, candidates);
        }
    }
    std::stable_sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
        return std::tie(b.score, a.end) < std::tie(a.score, b.end);
    });
    std::vector<wlcss::Hit> winners;
    std::vector<bool> taken(stream.size());
    for (const wlcss::Hit& hit : candidates) {
        const std::size_t margin = (hit.end - hit.start + 1) / 8;
        bool wins = hit.score >= threshold;
        for (std::size_t frame = hit.start + margin; frame <= hit.end - margin; ++frame) {
            wins &= !taken[frame];
            taken[frame] = true;
        }
        if (wins) {
            winners.push_back(hit);
        }
    }
    std::stable_sort(winners.begin(), winners.end(),
                     [](const auto& a, const auto& b) { return a.end < b.end; });
    std::vector<wlcss::Hit> hits;
    for (wlcss::Hit hit : winners) {
        hit.start = std::max(hit.start * frames.step, hits.empty() ? 0 : hits.back().end + 1);
        hit.end =
            std::min<std::uint64_t>((hit.end + 1) * frames.step, values.size() / model.channels()) -
            1;
        if (hit.start <= hit.end) {
            hits.push_back(hit);
        }
    }
    return hits;
}

} // namespace

HostArray gesture_similarities(const wlcss::Model& model, const wlcss::RealSeries& series) {
    const bool has_raw = !model.classes[0].raw_templates.empty();
    wlcss::IntegerSeries streams = quantise(model.quantiser, series);
    if (model.frames && !has_raw) {
        streams = wlcss::IntegerSeries(2 * model.channels());
        for (std::size_t index = 0; index < series.size(); ++index) {
            streams.add(levels_of_frames(*model.frames, series[index]));
        }
    }
    HostArray result(DType::f64, {streams.size(), model.classes.size()});
    auto next = result.values<double>().begin();
    for (std::size_t stream = 0; stream < streams.size(); ++stream) {
        for (const wlcss::Gesture& gesture : model.classes) {
            const wlcss::IntegerSeries& templates =
                has_raw ? gesture.raw_templates : gesture.templates;
            double best = -HUGE_VAL;
            for (std::size_t index = 0; index < templates.size(); ++index) {
                const double score =
                    wlcss_pair(templates[index], streams[stream], streams.channels(),
                               gesture.parameters, model.table);
                const auto longer = std::max(templates.length(index), streams.length(stream));
                best =
                    std::max(best, score / gesture.parameters.reward / static_cast<double>(longer));
            }
            *next++ = best;
        }
    }
    if (model.blend) {
        wlcss::Model framed = model;
        framed.blend.reset();
        for (wlcss::Gesture& gesture : framed.classes) {
            gesture = {gesture.label, *model.blend, 0, gesture.templates};
        }
        const HostArray other = gesture_similarities(framed, series);
        for (std::size_t at = 0; at < result.size(); ++at) {
            double& value = result.values<double>()[at];
            value = (value + other.values<double>()[at]) / 2;
        }
    }
    return result;
}

std::vector<wlcss::Hit> spot_gestures(const wlcss::Model& model, std::span<const double> values,
                                      const wlcss::SpotOptions& options) {
    if (model.frames) {
        return spot_in_frames(model, *model.frames, values,
                              options.threshold.value_or(model.frames->threshold));
    }
    wlcss::RealSeries recording(model.channels());
    recording.add(values);
    const wlcss::IntegerSeries stream = quantise(model.quantiser, recording);
    std::vector<RankedPeak> peaks;
    std::size_t reach = 0;
    for (std::size_t gesture = 0; gesture < model.classes.size(); ++gesture) {
        for (std::size_t index = 0; index < model.classes[gesture].templates.size(); ++index) {
            add_peaks(model, {.gesture = gesture, .template_index = index}, stream[0], options,
                      peaks);
            reach = std::max(reach, model.classes[gesture].templates.length(index));
        }
    }
    std::stable_sort(peaks.begin(), peaks.end(), [](const RankedPeak& a, const RankedPeak& b) {
        return a.hit.end < b.hit.end;
    });
    std::vector<wlcss::Hit> hits;
    for (const RankedPeak& peak : peaks) {
        const auto beats_it = [&](const RankedPeak& rival) {
            const auto [early, late] = std::minmax(rival.hit.end, peak.hit.end);
            return std::max(rival.hit.start, peak.hit.start) <= early && late - early <= reach &&
                   (rival.rank > peak.rank || (rival.rank == peak.rank && &rival < &peak));
        };
        if ((hits.empty() || hits.back().end < peak.hit.start) &&
            std::none_of(peaks.begin(), peaks.end(), beats_it)) {
            hits.emplace_back(peak.hit).label = model.classes[peak.hit.gesture].label;
        }
    }
    return hits;
}

} // namespace powertrain::reference
