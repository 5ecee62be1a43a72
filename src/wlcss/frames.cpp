#include "wlcss/frames.hpp"

#include <algorithm>
#include <cmath>

#include "support/require.hpp"

namespace powertrain::wlcss {

std::vector<double> Framer::push(std::span<const double> values) {
    const std::size_t channels = last_.size();
    std::vector<double> features;
    for (; !values.empty(); values = values.subspan(channels)) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            sums_[channel] += values[channel];
            sums_[channels + channel] +=
                samples_ == 0 ? 0 : std::abs(values[channel] - last_[channel]);
            last_[channel] = values[channel];
        }
        if (++samples_ % step_ == 0) {
            for (double& sum : sums_) {
                features.push_back(sum / static_cast<double>(step_));
                sum = 0;
            }
        }
    }
    return features;
}

std::vector<double> Framer::finish() {
    const std::vector<double> last = last_;
    std::vector<double> features;
    while (samples_ % step_ != 0) {
        features = push(last);
    }
    samples_ = 0;
    return features;
}

std::vector<double> features_of(std::span<const double> values, std::size_t channels,
                                std::size_t step) {
    Framer framer(channels, step);
    std::vector<double> features = framer.push(values);
    const std::vector<double> last = framer.finish();
    features.insert(features.end(), last.begin(), last.end());
    return features;
}

std::vector<std::int32_t> levels_of(const Frames& frames, std::span<const double> features) {
    std::vector<std::int32_t> levels(features.size());
    for (std::size_t at = 0; at < features.size(); ++at) {
        const std::vector<double>& cuts = frames.cuts[at % frames.cuts.size()];
        levels[at] = static_cast<std::int32_t>(
            std::lower_bound(cuts.begin(), cuts.end(), features[at]) - cuts.begin());
    }
    return levels;
}

std::size_t median_length(const RealSeries& series) {
    std::vector<std::size_t> lengths(series.size());
    for (std::size_t index = 0; index < lengths.size(); ++index) {
        lengths[index] = series.length(index);
    }
    std::sort(lengths.begin(), lengths.end());
    return lengths[lengths.size() / 2];
}

Frames fit_frames(const RealSeries& series, std::size_t step, std::size_t levels) {
    require(step >= 1 && step <= max_step, "wlcss: a frame has 1 to ", max_step, " samples, not ",
            step);
    std::vector<std::vector<double>> values(2 * series.channels());
    for (std::size_t index = 0; index < series.size(); ++index) {
        const std::vector<double> features = features_of(series[index], series.channels(), step);
        for (std::size_t at = 0; at < features.size(); ++at) {
            values[at % values.size()].push_back(features[at]);
        }
    }
    Frames frames{.step = step};
    for (std::vector<double>& feature : values) {
        std::sort(feature.begin(), feature.end());
        std::vector<double>& cuts = frames.cuts.emplace_back(levels - 1);
        for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
            cuts[cut] = feature[(2 * cut + 1) * feature.size() / (2 * cuts.size())];
        }
    }
    check_framing(frames);
    return frames;
}

void check_framing(const Frames& frames) {
    require(frames.step >= 1 && frames.step <= max_step, "wlcss: a frame has 1 to ", max_step,
            " samples, not ", frames.step);
    const std::size_t features = frames.cuts.size();
    require(features >= 2 && features <= max_channels && features % 2 == 0,
            "wlcss: expected two lists of cuts for each of 1 to ", max_channels / 2,
            " channels, got ", features, " lists");
    for (std::size_t feature = 0; feature < features; ++feature) {
        const std::vector<double>& cuts = frames.cuts[feature];
        require(!cuts.empty() && cuts.size() == frames.cuts[0].size() &&
                    std::all_of(cuts.begin(), cuts.end(),
                                [](double cut) { return std::isfinite(cut); }) &&
                    std::is_sorted(cuts.begin(), cuts.end()),
                "wlcss: the cuts of feature ", feature,
                " should be finite, ascending and as many as the other features'");
    }
}

void RangeWatch::add(const Frames& frames, std::span<const double> features) {
    far_.resize(frames.cuts.size() / 2);
    for (; !features.empty(); features = features.subspan(frames.cuts.size()), ++frames_) {
        for (std::size_t channel = 0; channel < far_.size(); ++channel) {
            const double low = frames.cuts[channel].front();
            const double high = frames.cuts[channel].back();
            const double outside = std::max(low - features[channel], features[channel] - high);
            far_[channel] += outside > high - low ? 1 : 0;
        }
    }
}

std::string RangeWatch::complaint(std::span<const std::string> columns) const {
    std::vector<std::string> names;
    for (std::size_t channel = 0; channel < far_.size(); ++channel) {
        if (2 * far_[channel] > frames_) {
            names.push_back(columns.empty() ? concat(channel + 1) : columns[channel]);
        }
    }
    return names.empty()
               ? ""
               : concat("wlcss: most values of channel ", join(names, ", "),
                        " lie far outside the range that the model was trained on; check the "
                        "units, the order of the channels and how the sensor is worn");
}

} // namespace powertrain::wlcss
