#include <array>
#include <cmath>
#include <numbers>

#include "reference/gestures.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

double gesture_shape(std::size_t kind, double along) {
    const double angle = std::numbers::pi * along;
    const std::array shapes{std::sin(angle), -std::sin(angle) * std::sin(angle),
                            std::sin(2 * angle), std::sin(5 * angle) * std::sin(angle)};
    return shapes[kind % shapes.size()];
}

} // namespace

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

wlcss::Recording join_with_rests(Random& random, const wlcss::Dataset& data, double noise) {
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
    wlcss::Recording recording{channels};
    std::vector<double>& values = recording.values;
    for (const std::size_t index : order) {
        const std::size_t start = values.size() / channels;
        const std::size_t length = series.length(index);
        recording.events.push_back({start, start + length - 1, data.labels[index]});
        values.insert(values.end(), series[index].begin(), series[index].end());
        for (std::size_t at = 0, end = random.between(length / 2, 2 * length) * channels; at < end;
             ++at) {
            values.push_back(rest[at % channels] + random.uniform(-noise, noise));
        }
    }
    return recording;
}

std::string truth_csv(const wlcss::Recording& recording) {
    std::string text = "start,end,label\n";
    for (const wlcss::Event& event : recording.events) {
        text += concat(event.start, ',', event.end, ',', csv_cell(event.label), '\n');
    }
    return text;
}

} // namespace powertrain::reference
