#include "wlcss/model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/require.hpp"
#include "wlcss/bounds.hpp"

namespace powertrain::wlcss {
namespace {

void check_quantiser(const Quantiser& quantiser) {
    const std::size_t channels = quantiser.low.size();
    require(quantiser.levels >= 2 && quantiser.levels <= max_levels, "wlcss: expected 2 to ",
            max_levels, " levels, got ", quantiser.levels);
    require(channels >= 1 && channels <= max_channels && quantiser.high.size() == channels,
            "wlcss: the quantiser needs a low and a high for each of 1 to ", max_channels,
            " channels, got ", channels, " and ", quantiser.high.size());
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const double range = quantiser.high[channel] - quantiser.low[channel];
        require(std::isfinite(range) && range >= 0, "wlcss: channel ", channel,
                " cannot be quantised from ", quantiser.low[channel], " to ",
                quantiser.high[channel]);
    }
}

void check_finite(std::span<const double> values, std::size_t channels, std::string_view place) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        require(std::isfinite(values[index]), "wlcss: ", place, "sample ", index / channels,
                ": expected a finite number, got ", values[index]);
    }
}

std::string series_place(std::size_t index) {
    return concat("series ", index, ", ");
}

void check_gesture(const Model& model, const Gesture& gesture) {
    const IntegerSeries& templates = gesture.templates;
    const std::string place = concat("wlcss: class \"", gesture.label, "\": ");
    require(!templates.empty(), place, "there are no templates");
    require(templates.channels() == model.channels(), place, "the templates have ",
            templates.channels(), " channels and the quantiser ", model.channels());
    require(gesture.spot_thresholds.size() == templates.size(), place, "expected ",
            templates.size(), " spot thresholds, got ", gesture.spot_thresholds.size());
    require(std::isfinite(gesture.threshold), place, "the threshold is ", gesture.threshold);
    const SeriesSummary summary = summary_of(templates);
    require(
        summary.lowest >= 0 && static_cast<std::size_t>(summary.highest) < model.quantiser.levels,
        place, "the templates hold values outside the levels 0 to ", model.quantiser.levels - 1);
    check_parameters(model, summary.longest, {&gesture.parameters, 1});
}

} // namespace

Quantiser fit_quantiser(const RealSeries& series, std::size_t levels) {
    require(!series.empty(), "wlcss: there are no series");
    const std::size_t channels = series.channels();
    const std::span<const double> first = series[0].first(channels);
    Quantiser quantiser{levels, {first.begin(), first.end()}, {first.begin(), first.end()}};
    for (std::size_t index = 0; index < series.size(); ++index) {
        const std::span<const double> values = series[index];
        check_finite(values, channels, series_place(index));
        for (std::size_t at = 0; at < values.size(); ++at) {
            quantiser.low[at % channels] = std::min(quantiser.low[at % channels], values[at]);
            quantiser.high[at % channels] = std::max(quantiser.high[at % channels], values[at]);
        }
    }
    check_quantiser(quantiser);
    return quantiser;
}

IntegerSeries quantise(const Quantiser& quantiser, const RealSeries& series) {
    check_quantiser(quantiser);
    return model_levels({.quantiser = quantiser}, series);
}

void check_values(const Model& model, std::span<const double> values, std::string_view place) {
    require(values.size() % model.channels() == 0, "wlcss: ", place, values.size(),
            " values are not whole samples of ", model.channels(), " channels");
    check_finite(values, model.channels(), place);
    const auto symbols = static_cast<double>(model.table.symbols);
    for (std::size_t index = 0; symbols != 0 && index < values.size(); ++index) {
        const double value = values[index];
        require(value == std::floor(value) && value >= 0 && value < symbols, "wlcss: ", place,
                "sample ", index / model.channels(), ": expected a symbol from 0 to ", symbols - 1,
                ", got ", value);
    }
}

std::vector<std::int32_t> levels_of(const Quantiser& quantiser, std::span<const double> values) {
    const std::size_t channels = quantiser.low.size();
    const auto top = static_cast<double>(quantiser.levels - 1);
    std::vector<std::int32_t> levels(values.size());
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const double low = quantiser.low[channel];
        const double range = quantiser.high[channel] - low;
        for (std::size_t at = channel; range > 0 && at < values.size(); at += channels) {
            // Clamping between the product and the sum keeps compilers from fusing them.
            const double level = std::clamp((values[at] - low) / range * top, 0.0, top);
            levels[at] = static_cast<std::int32_t>(std::floor(level + 0.5));
        }
    }
    return levels;
}

IntegerSeries model_levels(const Model& model, const RealSeries& series) {
    require(series.empty() || series.channels() == model.channels(), "wlcss: the series have ",
            series.channels(), " channels and the model ", model.channels());
    IntegerSeries levels(model.channels());
    for (std::size_t index = 0; index < series.size(); ++index) {
        check_values(model, series[index], series_place(index));
        levels.add(levels_of(model.quantiser, series[index]));
    }
    return levels;
}

void check_parameters(const Model& model, std::size_t longest, std::span<const Parameters> sets) {
    const SeriesSummary any{model.channels(), longest, 0,
                            static_cast<std::int32_t>(model.quantiser.levels - 1)};
    checked_bound(any, any, sets, model.table);
    for (const Parameters& set : sets) {
        require(set.reward > 0, "wlcss: a model needs a reward of at least 1");
    }
}

void check_model(const Model& model) {
    check_quantiser(model.quantiser);
    require(!model.classes.empty(), "wlcss: the model has no classes");
    std::set<std::string_view> labels;
    for (const Gesture& gesture : model.classes) {
        require(labels.insert(gesture.label).second, "wlcss: two classes have the label \"",
                gesture.label, '"');
        check_gesture(model, gesture);
    }
}

std::vector<std::string> labels_of(const Model& model) {
    std::vector<std::string> labels;
    labels.reserve(model.classes.size());
    for (const Gesture& gesture : model.classes) {
        labels.push_back(gesture.label);
    }
    return labels;
}

std::vector<ClassRun> class_runs(const Model& model) {
    std::vector<ClassRun> runs;
    for (std::size_t index = 0; index < model.classes.size(); ++index) {
        const Gesture& gesture = model.classes[index];
        if (runs.empty() || runs.back().parameters != gesture.parameters) {
            runs.push_back({index, 0, gesture.parameters, IntegerSeries(model.channels())});
        }
        ++runs.back().count;
        for (std::size_t pattern = 0; pattern < gesture.templates.size(); ++pattern) {
            runs.back().templates.add(gesture.templates[pattern]);
        }
    }
    return runs;
}

Standing::Standing(const Model& model) {
    const auto differs = [&](const Gesture& gesture) {
        return gesture.parameters != model.classes.front().parameters;
    };
    if (std::any_of(model.classes.begin(), model.classes.end(), differs)) {
        for (const Gesture& gesture : model.classes) {
            thresholds_.push_back(gesture.threshold);
        }
    }
}

double Standing::of(std::size_t gesture, double similarity) const {
    if (thresholds_.empty()) {
        return similarity;
    }
    return (similarity - thresholds_[gesture]) / std::max(1 - thresholds_[gesture], 1e-6);
}

} // namespace powertrain::wlcss
