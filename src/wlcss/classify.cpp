#include "wlcss/classify.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/require.hpp"
#include "wlcss/comparison.hpp"
#include "wlcss/frames.hpp"

namespace powertrain::wlcss {
namespace {

HostArray checked_similarities(const Context& context, const Model& model, const RealSeries& series,
                               const Progress& progress) {
    check_model(model);
    const Model classifier = classifier_of(model);
    const Examples examples{model_levels(classifier, series)};
    if (model.frames) {
        RangeWatch range;
        for (std::size_t index = 0; index < series.size(); ++index) {
            range.add(*model.frames,
                      features_of(series[index], model.channels(), model.frames->step));
        }
        if (const std::string complaint = range.complaint(model.columns); !complaint.empty()) {
            context.warn(complaint);
        }
    }
    HostArray result = class_similarities(context, classifier, examples, progress);
    if (!model.blend) {
        return result;
    }
    Model framed = model;
    for (Gesture& gesture : framed.classes) {
        gesture.parameters = *model.blend;
    }
    return blended(result, class_similarities(context, framed, {model_levels(framed, series)}));
}

std::vector<ClassResult> confusion_rows(const Model& model, std::span<const Prediction> predictions,
                                        std::span<const std::string> labels) {
    const std::size_t classes = model.classes.size();
    std::vector<ClassResult> rows;
    std::map<std::string_view, std::size_t> places;
    const auto row_of = [&](const std::string& label) -> ClassResult& {
        const auto [place, is_new] = places.try_emplace(label, rows.size());
        if (is_new) {
            rows.push_back({label, std::vector<std::size_t>(classes + 1)});
        }
        return rows[place->second];
    };
    for (const Gesture& gesture : model.classes) {
        row_of(gesture.label);
    }
    for (std::size_t index = 0; index < labels.size(); ++index) {
        const Prediction& prediction = predictions[index];
        require(prediction.gesture < classes, "wlcss evaluate: prediction ", index, " is class ",
                prediction.gesture, ", but the model has ", classes);
        ++row_of(labels[index]).confusion[prediction.rejected ? classes : prediction.gesture];
    }
    return rows;
}

} // namespace

HostArray blended(const HostView& first, const HostView& second) {
    HostArray means = HostArray::copy_of(first);
    const std::span<double> values = means.values<double>();
    std::transform(values.begin(), values.end(), second.values<double>().begin(), values.begin(),
                   [](double one, double other) { return (one + other) / 2; });
    return means;
}

std::vector<Prediction> predict(const Model& model, const HostView& similarities, bool reject) {
    const Standing standing(model);
    std::vector<Prediction> predictions(similarities.extent(0));
    for (std::size_t index = 0; index < predictions.size(); ++index) {
        const std::span<const double> row = similarities.select(0, index).values<double>();
        std::size_t best = 0;
        for (std::size_t gesture = 1; gesture < row.size(); ++gesture) {
            best =
                standing.of(gesture, row[gesture]) > standing.of(best, row[best]) ? gesture : best;
        }
        predictions[index] = {best, row[best], reject && row[best] < model.classes[best].threshold};
    }
    return predictions;
}

std::vector<Prediction> classify(const Context& context, const Model& model,
                                 const RealSeries& series, const ClassifyOptions& options) {
    return predict(model, checked_similarities(context, model, series, options.progress),
                   options.reject);
}

HostArray similarities(const Context& context, const Model& model, const RealSeries& series) {
    return checked_similarities(context, model, series, {});
}

Evaluation evaluate(const Model& model, std::span<const Prediction> predictions,
                    std::span<const std::string> labels) {
    require(predictions.size() == labels.size(), "wlcss evaluate: there are ", predictions.size(),
            " predictions and ", labels.size(), " labels");
    Evaluation evaluation{.classes = confusion_rows(model, predictions, labels)};
    std::size_t occurring = 0;
    for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
        ClassResult& result = evaluation.classes[index];
        const std::size_t labelled =
            std::accumulate(result.confusion.begin(), result.confusion.end(), std::size_t{0});
        std::size_t predicted = 0;
        std::size_t correct = 0;
        if (index < model.classes.size()) {
            correct = result.confusion[index];
            for (const ClassResult& row : evaluation.classes) {
                predicted += row.confusion[index];
            }
        }
        result.precision = share(correct, predicted);
        result.recall = share(correct, labelled);
        result.f1 = share(2 * correct, labelled + predicted);
        evaluation.correct += correct;
        evaluation.f1 += result.f1;
        occurring += labelled + predicted != 0 ? 1 : 0;
    }
    evaluation.accuracy = share(evaluation.correct, labels.size());
    evaluation.f1 /= static_cast<double>(std::max<std::size_t>(occurring, 1));
    return evaluation;
}

} // namespace powertrain::wlcss
