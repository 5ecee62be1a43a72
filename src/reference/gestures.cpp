#include "reference/gestures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "reference/wlcss.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

using Levels = std::span<const std::int32_t>;

/// The whole of M, with a border of zeros above and to the left.
class Matrix {
public:
    Matrix(const wlcss::Model& model, const wlcss::Parameters& set, Levels pattern, Levels stream)
        : rows_(pattern.size() / model.channels()), width_(stream.size() / model.channels() + 1),
          cells_((rows_ + 1) * width_), matches_(cells_.size()) {
        const std::size_t channels = model.channels();
        for (std::size_t at = width_; at < cells_.size(); ++at) {
            if (at % width_ == 0) {
                continue;
            }
            const std::int32_t distance =
                wlcss_distance(pattern.subspan((at / width_ - 1) * channels, channels),
                               stream.subspan((at % width_ - 1) * channels, channels), model.table);
            matches_[at] = distance <= set.accepted;
            cells_[at] = cells_[source(at)] + (matches_[at] ? set.reward : -set.penalty * distance);
        }
    }

    [[nodiscard]] Levels trace() const { return Levels(cells_).last(width_ - 1); }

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
    const Matrix matrix(model, gesture.parameters, gesture.templates[hit.template_index], stream);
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
        const std::size_t first = hit.end - std::min<std::size_t>(hit.end, window);
        const Levels near =
            trace.subspan(first, std::min(hit.end + window + 1, trace.size()) - first);
        hit.score = trace[hit.end];
        if (hit.score >= threshold &&
            &*std::max_element(near.begin(), near.end()) == &trace[hit.end]) {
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

double gesture_shape(std::size_t kind, double along) {
    const double angle = std::numbers::pi * along;
    const std::array shapes{std::sin(angle), -std::sin(angle) * std::sin(angle),
                            std::sin(2 * angle), std::sin(5 * angle) * std::sin(angle)};
    return shapes[kind % shapes.size()];
}

} // namespace

HostArray gesture_similarities(const wlcss::Model& model, const wlcss::RealSeries& series) {
    const wlcss::IntegerSeries streams = quantise(model.quantiser, series);
    HostArray result(DType::f64, {streams.size(), model.classes.size()});
    auto next = result.values<double>().begin();
    for (std::size_t stream = 0; stream < streams.size(); ++stream) {
        for (const wlcss::Gesture& gesture : model.classes) {
            double best = -HUGE_VAL;
            for (std::size_t index = 0; index < gesture.templates.size(); ++index) {
                const double score = wlcss_pair(gesture.templates[index], streams[stream],
                                                model.channels(), gesture.parameters, model.table);
                const auto longer =
                    std::max(gesture.templates.length(index), streams.length(stream));
                best =
                    std::max(best, score / gesture.parameters.reward / static_cast<double>(longer));
            }
            *next++ = best;
        }
    }
    return result;
}

std::vector<wlcss::Hit> spot_gestures(const wlcss::Model& model, std::span<const double> values,
                                      const wlcss::SpotOptions& options) {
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
            hits.push_back(peak.hit);
        }
    }
    return hits;
}

wlcss::Dataset made_up_gestures(Random& random, const MadeUpGestures& kind) {
    constexpr std::array names{"lift", "dip", "wave", "shake"};
    wlcss::Dataset data{wlcss::RealSeries(kind.channels)};
    for (std::size_t index = 0; index < kind.count; ++index) {
        const std::size_t length = random.between(kind.length * 4 / 5, kind.length * 6 / 5);
        const double pace = random.uniform(0.8, 1.25);
        const double height = random.uniform(0.9, 1.1);
        std::vector<double> values;
        for (std::size_t at = 0; at < length * kind.channels; ++at) {
            const std::size_t sample = at / kind.channels;
            const double along = static_cast<double>(sample) / static_cast<double>(length);
            values.push_back(height *
                                 gesture_shape(index + at % kind.channels, std::pow(along, pace)) +
                             random.uniform(-kind.noise, kind.noise));
        }
        data.series.add(values);
        data.labels.emplace_back(names[index % names.size()]);
    }
    return data;
}

Recording join_with_rests(Random& random, const wlcss::Dataset& data, double noise) {
    const wlcss::RealSeries& series = data.series;
    const std::size_t channels = series.channels();
    std::vector<double> rest(channels);
    std::vector<std::size_t> order(series.size());
    for (std::size_t index = 0; index < series.size(); ++index) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            rest[channel] += series[index][channel] / static_cast<double>(series.size());
        }
        order[index] = index;
        std::swap(order[index], order[random.between(0, index)]);
    }
    Recording recording;
    std::vector<double>& values = recording.values;
    for (const std::size_t index : order) {
        const std::size_t start = values.size() / channels;
        const std::size_t length = series.length(index);
        recording.truth.push_back({start, start + length - 1, index});
        values.insert(values.end(), series[index].begin(), series[index].end());
        for (std::size_t at = 0, end = random.between(length / 2, 2 * length) * channels; at < end;
             ++at) {
            values.push_back(rest[at % channels] + random.uniform(-noise, noise));
        }
    }
    return recording;
}

std::string truth_csv(const Recording& recording, const wlcss::Dataset& data) {
    std::string text = "start,end,label\n";
    for (const wlcss::Hit& hit : recording.truth) {
        text += concat(hit.start, ',', hit.end, ',', csv_cell(data.labels[hit.gesture]), '\n');
    }
    return text;
}

} // namespace powertrain::reference
