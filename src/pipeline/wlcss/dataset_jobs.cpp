#include <powertrain/io/wlcss.hpp>

#include <algorithm>
#include <map>

#include "io/csv_cells.hpp"
#include "io/series/recording.hpp"
#include "pipeline/wlcss/model_input.hpp"
#include "pipeline/wlcss/model_json.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "support/escape.hpp"
#include "support/require.hpp"
#include "wlcss/train.hpp"

namespace powertrain::io {
namespace {

std::string evaluation_json(const wlcss::Evaluation& evaluation) {
    std::vector<std::string> classes;
    std::vector<std::string> rows;
    for (const wlcss::ClassResult& result : evaluation.classes) {
        classes.push_back(concat("{\"label\": ", json_string(result.label),
                                 ", \"precision\": ", result.precision,
                                 ", \"recall\": ", result.recall, ", \"f1\": ", result.f1,
                                 ", \"rejected\": ", result.confusion.back(), '}'));
        std::vector<std::string> counts(result.confusion.size() - 1);
        for (std::size_t column = 0; column < counts.size(); ++column) {
            counts[column] = concat(result.confusion[column]);
        }
        rows.push_back('[' + join(counts, ", ") + ']');
    }
    return concat("  \"correct\": ", evaluation.correct, ",\n  \"accuracy\": ", evaluation.accuracy,
                  ",\n  \"f1\": ", evaluation.f1, ",\n  \"classes\": [\n    ",
                  join(classes, ",\n    "), "\n  ],\n  \"confusion\": [\n    ",
                  join(rows, ",\n    "), "\n  ],\n");
}

/// Warns of labels that are probably slips, or no labels at all.
void check_labels(const std::string& name, const DatasetOptions& options, const SeriesFile& file) {
    const wlcss::Dataset& dataset = file.dataset;
    std::map<std::string, std::size_t> longest;
    for (std::size_t index = 0; index < dataset.labels.size(); ++index) {
        std::size_t& length = longest[dataset.labels[index]];
        length = std::max(length, dataset.series.length(index));
    }
    if (dataset.labels.size() > 20 && longest.size() == dataset.labels.size()) {
        warn_about(name, options,
                   "every series has a label of its own; if those are row numbers, name the "
                   "column of labels \"label\"");
    }
    std::map<std::string, std::string> spellings;
    for (const auto& [label, length] : longest) {
        if (length == 1 && file.recording) {
            throw FileError(name,
                            concat("the label ", quote_cell(label),
                                   " is only ever on single samples; a "
                                   "gesture needs it on each of its lines, or give --rows series"));
        }
        const auto [other, is_new] =
            spellings.emplace(lower_case(label.substr(0, label.find_last_not_of('.') + 1)), label);
        if (!is_new && label.size() > 1) {
            warn_about(name, options,
                       concat("the labels ", quote_cell(other->second), " and ", quote_cell(label),
                              " are different classes"));
        }
    }
}

} // namespace

TrainGesturesReport train_gestures(const Context& context, const std::filesystem::path& data,
                                   const std::filesystem::path& model,
                                   const TrainGesturesOptions& options) {
    const JobFiles files(options.write.overwrite);
    const DatasetOptions format = with_warnings_to(context, options.dataset);
    SeriesFile file;
    if (options.truth.empty()) {
        file = read_series_file(data, format);
    } else {
        require(format.label_file.empty() && format.rows != Rows::series,
                "wlcss train: a table of events is for a recording, not for series with labels");
        EventTable truth(options.truth, format, is_time(options.truth_unit));
        file = read_annotated_recording(data, format, truth);
    }
    if (file.dataset.labels.empty()) {
        throw FileError(input_name(data),
                        "has no labels to train on; put them in the first column, name their "
                        "column \"label\", or give --truth, --label or --labels");
    }
    check_labels(input_name(data), format, file);
    check_output(model, other_than_model);
    TrainGesturesReport report{file.recording
                                   ? wlcss::train_recording(context, *file.recording, options.train)
                                   : wlcss::train(context, file.dataset, options.train),
                               file.dataset.labels.size()};
    report.model.columns = file.columns;
    report.model.rate = file.rate;
    report.sets = wlcss::sets_tried(file.dataset, options.train, report.model);
    write_model(model, report.model, options.write);
    return report;
}

ClassifyGesturesReport classify_gestures(const Context& context,
                                         const std::filesystem::path& model_path,
                                         const std::filesystem::path& data,
                                         const std::filesystem::path& output,
                                         const ClassifyGesturesOptions& options) {
    const JobFiles files(options.write.overwrite);
    const wlcss::Model model = read_model(model_path);
    const DatasetOptions format = options_for(context, model, options.dataset);
    const SeriesFile file = read_series_file(data, format);
    const wlcss::Dataset& dataset = file.dataset;
    compare_rates(input_name(data), format, file.rate, model);
    std::optional<TextOutput> out;
    if (!output.empty()) {
        out.emplace(output, "a table of labels and similarities", "label,similarity");
    }

    ClassifyGesturesReport report{
        labels_of(model), classify(context, model, dataset.series, options.classify), std::nullopt};
    if (!dataset.labels.empty()) {
        const wlcss::Evaluation& evaluation =
            report.evaluation.emplace(evaluate(model, report.predictions, dataset.labels));
        if (evaluation.classes.size() > model.classes.size()) {
            context.warn(concat(input_name(data), ": the model does not know the label ",
                                quote_cell(evaluation.classes[model.classes.size()].label),
                                "; such series count as wrong"));
        }
    }
    if (out) {
        out->write(to_csv(report));
        out->commit();
    }
    return report;
}

std::string to_csv(const ClassifyGesturesReport& report) {
    std::string text = "label,similarity\n";
    for (const auto& [gesture, similarity, rejected] : report.predictions) {
        text += concat(rejected ? "" : csv_cell(report.labels.at(gesture)), ',',
                       fixed(similarity, 6), '\n');
    }
    return text;
}

std::string to_json(const ClassifyGesturesReport& report) {
    std::vector<std::string> predicted;
    predicted.reserve(report.predictions.size());
    for (const wlcss::Prediction& prediction : report.predictions) {
        predicted.push_back(
            prediction.rejected ? "null" : json_string(report.labels.at(prediction.gesture)));
    }
    return concat("{\n  \"version\": 1,\n  \"series\": ", predicted.size(), ",\n",
                  report.evaluation ? evaluation_json(*report.evaluation) : "",
                  "  \"predictions\": [", join(predicted, ", "), "]\n}\n");
}

} // namespace powertrain::io
