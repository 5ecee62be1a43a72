#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <powertrain/progress.hpp>
#include <powertrain/wlcss/model.hpp>

namespace powertrain::wlcss {

struct ClassifyOptions {
    /// Rejects a series whose similarity is below its class's threshold.
    bool reject = false;
    Progress progress{};
};

struct Prediction {
    /// An index into Model::classes, even if rejected.
    std::size_t gesture = 0;
    double similarity = 0;
    bool rejected = false;

    bool operator==(const Prediction&) const = default;
};

/// Gives each series the class of the most similar template; the first class, of equals. Where
/// the classes' parameters differ, similarities do not compare, and the winner is the class that
/// gets furthest along the way from its threshold to 1.
POWERTRAIN_API std::vector<Prediction> classify(const Context& context, const Model& model,
                                                const RealSeries& series,
                                                const ClassifyOptions& options = {});

/// f64 (series, classes): the similarity to each class's most similar template, to within 2^-30.
POWERTRAIN_API HostArray similarities(const Context& context, const Model& model,
                                      const RealSeries& series);

struct ClassResult {
    std::string label{};
    /// How many of the series with this label were given each of the model's classes, and last
    /// how many were rejected: a row of the confusion matrix.
    std::vector<std::size_t> confusion{};
    double precision = 0;
    double recall = 0;
    double f1 = 0;
};

struct Evaluation {
    std::size_t correct = 0;
    /// A rejected series counts as wrong.
    double accuracy = 0;
    /// The mean over the classes that occur, as a label or as a prediction.
    double f1 = 0;
    /// The model's classes, then the labels that it does not know.
    std::vector<ClassResult> classes{};
};

POWERTRAIN_API Evaluation evaluate(const Model& model, std::span<const Prediction> predictions,
                                   std::span<const std::string> labels);

} // namespace powertrain::wlcss
