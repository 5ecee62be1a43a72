#include "wlcss/model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/require.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/frames.hpp"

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
    require(templates.channels() == template_channels(model), place, "the templates have ",
            templates.channels(), " channels; expected ", template_channels(model));
    const std::size_t thresholds = model.frames ? 0 : templates.size();
    require(gesture.spot_thresholds.size() == thresholds, place, "expected ", thresholds,
            " spot thresholds, got ", gesture.spot_thresholds.size());
    const bool has_raw = model.frames && !model.classes.front().raw_templates.empty();
    require(gesture.raw_templates.size() == (has_raw ? templates.size() : 0), place, "expected ",
            has_raw ? templates.size() : 0, " raw templates, got ", gesture.raw_templates.size());
    require(std::isfinite(gesture.threshold), place, "the threshold is ", gesture.threshold);
    const SeriesSummary summary = summary_of(templates);
    require(
        summary.lowest >= 0 && static_cast<std::size_t>(summary.highest) < model.quantiser.levels,
        place, "the templates hold values outside the levels 0 to ", model.quantiser.levels - 1);
    if (!has_raw) {
        check_parameters(model, summary.longest, {&gesture.parameters, 1});
    }
}

void check_frames(const Model& model, const Frames& frames) {
    check_framing(frames);
    require(frames.cuts.size() == 2 * model.channels() &&
                frames.cuts[0].size() + 1 == model.quantiser.levels,
            "wlcss: expected ", 2 * model.channels(), " lists of ", model.quantiser.levels - 1,
            " cuts, got ", frames.cuts.size(), " of ", frames.cuts[0].size());
    require(model.table.symbols == 0, "wlcss: a model cannot have both frames and a table");
    require(frames.quiet >= 0 && frames.threshold >= 1,
            "wlcss: spotting needs a quiet distance from 0 and a threshold from 1, got ",
            frames.quiet, " and ", frames.threshold);
    check_parameters(model, longest_template(model), {&frames.parameters, 1});
    if (!model.classes.front().raw_templates.empty()) {
        check_model(classifier_of(model));
    }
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

IntegerSeries frame_levels(const Frames& frames, const RealSeries& series) {
    check_framing(frames);
    const std::vector<double> any(frames.cuts.size() / 2);
    return model_levels({.quantiser = {.low = any}, .frames = frames}, series);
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
    IntegerSeries levels(template_channels(model));
    for (std::size_t index = 0; index < series.size(); ++index) {
        check_values(model, series[index], series_place(index));
        levels.add(model.frames
                       ? levels_of(*model.frames,
                                   features_of(series[index], model.channels(), model.frames->step))
                       : levels_of(model.quantiser, series[index]));
    }
    return levels;
}

std::size_t template_channels(const Model& model) {
    return model.frames ? 2 * model.channels() : model.channels();
}

std::size_t longest_template(const Model& model) {
    std::size_t longest = 0;
    for (const Gesture& gesture : model.classes) {
        for (std::size_t index = 0; index < gesture.templates.size(); ++index) {
            longest = std::max(longest, gesture.templates.length(index));
        }
    }
    return longest;
}

Model classifier_of(const Model& model) {
    if (model.classes.front().raw_templates.empty()) {
        return model;
    }
    Model raw{.quantiser = model.quantiser};
    for (const Gesture& gesture : model.classes) {
        raw.classes.push_back({gesture.label, gesture.parameters, gesture.threshold,
                               gesture.raw_templates,
                               std::vector<std::int32_t>(gesture.raw_templates.size())});
    }
    return raw;
}

LabelOrder label_order(const std::string& label) {
    const std::optional<double> number = parse_double(label);
    const bool is_word = !number || std::isnan(*number);
    return {is_word, is_word ? 0 : *number, label};
}

void check_parameters(const Model& model, std::size_t longest, std::span<const Parameters> sets) {
    const SeriesSummary any{template_channels(model), longest, 0,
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
    if (model.blend) {
        require(!model.classes.front().raw_templates.empty(),
                "wlcss: a blend needs templates of both frames and samples");
        check_parameters(model, longest_template(model), {&*model.blend, 1});
    }
    if (model.frames) {
        check_frames(model, *model.frames);
    }
    require(model.columns.empty() || model.columns.size() == model.channels(),
            "wlcss: the model names ", model.columns.size(), " columns for its ", model.channels(),
            " channels");
    const double rate = model.rate.value_or(1);
    require(std::isfinite(rate) && rate > 0, "wlcss: the model's rate is ", rate);
}

std::vector<std::string> labels_of(const Model& model) {
    std::vector<std::string> labels;
    labels.reserve(model.classes.size());
    for (const Gesture& gesture : model.classes) {
        labels.push_back(gesture.label);
    }
    return labels;
}

std::vector<ClassRun> class_runs(const Model& model, const Parameters* shared) {
    std::vector<ClassRun> runs;
    for (std::size_t index = 0; index < model.classes.size(); ++index) {
        const Gesture& gesture = model.classes[index];
        const Parameters& parameters = shared != nullptr ? *shared : gesture.parameters;
        if (runs.empty() || runs.back().parameters != parameters) {
            runs.push_back({index, 0, parameters, IntegerSeries(template_channels(model))});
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

} // namespace powertrain::wlcss
