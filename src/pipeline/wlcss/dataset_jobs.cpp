#include <powertrain/io/wlcss.hpp>

#include <algorithm>
#include <set>

#include "io/csv_cells.hpp"
#include "io/series/model_json.hpp"
#include "io/text_lines.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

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

} // namespace

TrainGesturesReport train_gestures(const Context& context, const std::filesystem::path& data,
                                   const std::filesystem::path& model,
                                   const TrainGesturesOptions& options) {
    require_not_an_input(model, {data, options.dataset.label_file});
    const wlcss::Dataset dataset = read_dataset(data, options.dataset);
    if (dataset.labels.empty()) {
        throw FileError(input_name(data),
                        "has no labels to train on; put them in the first column, name their "
                        "column \"label\", or give --label or --labels");
    }
    const std::size_t examples = dataset.labels.size();
    if (examples > 20 &&
        std::set(dataset.labels.begin(), dataset.labels.end()).size() == examples) {
        context.warn(input_name(data) + ": every series has a label of its own; if those are row "
                                        "numbers, name the column of labels \"label\"");
    }
    // A path that cannot be written is better found before the search than after it.
    static_cast<void>(OutputFile(model));
    TrainGesturesReport report{wlcss::train(context, dataset, options.train), examples,
                               wlcss::search_grid(dataset, options.train).size()};
    write_model(model, report.model);
    return report;
}

ClassifyGesturesReport classify_gestures(const Context& context,
                                         const std::filesystem::path& model_path,
                                         const std::filesystem::path& data,
                                         const std::filesystem::path& output,
                                         const ClassifyGesturesOptions& options) {
    require_not_an_input(output, {model_path, data, options.dataset.label_file});
    const wlcss::Model model = read_model(model_path);
    DatasetOptions format = options.dataset;
    format.series.channels = model.channels();
    format.known_labels = labels_of(model);
    const wlcss::Dataset dataset = read_dataset(data, format);
    std::optional<TextOutput> out;
    if (!output.empty()) {
        out.emplace(output);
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
