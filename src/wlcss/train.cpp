#include <powertrain/wlcss/train.hpp>

#include <algorithm>
#include <cmath>

#include "support/require.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/classify.hpp"
#include "wlcss/thresholds.hpp"

namespace powertrain::wlcss {
namespace {

std::vector<Parameters> grid_for(const TrainingSet& training, const TrainOptions& options) {
    return options.grid.empty() ? default_grid(training) : options.grid;
}

/// Refuses sets that could overflow before any work is done, then chooses the templates.
void prepare(const Context& context, TrainingSet& training, std::span<const Parameters> sets) {
    check_parameters(training.model, summary_of(training.series).longest, sets);
    training.choose_templates(context);
}

/// u32 (sets, 1 or classes) from i64 (sets, examples, classes).
Array reduce_to_fitness(const Context& context, const Array& similarities, const Array& labels,
                        bool per_class) {
    const std::size_t sets = similarities.extent(0);
    const std::size_t classes = similarities.extent(2);
    const FitnessCounts counts{static_cast<std::uint32_t>(sets),
                               static_cast<std::uint32_t>(labels.size()), 0,
                               static_cast<std::uint32_t>(classes)};
    Array fitness = context.zeros(DType::u32, {sets, per_class ? classes : 1});
    if (per_class) {
        fitness_kernel(context, "fitness_of_thresholds")(sets * labels.size(), similarities, labels,
                                                         counts, fitness);
        return fitness;
    }
    const Array tallies = context.zeros(DType::u32, {sets, 3 * classes + 1});
    fitness_kernel(context, "tally_predictions")(sets * labels.size(), similarities, labels, counts,
                                                 tallies);
    fitness_kernel(context, "fitness_of_tallies")(sets, tallies, counts, fitness);
    return fitness;
}

HostArray fitness_of(const Context& context, const TrainingSet& training,
                     std::span<const Parameters> sets, const TrainOptions& options) {
    const Examples examples =
        training.examples_for(options.grid.empty() ? default_grid(training).size() : 0);
    const std::size_t count = examples.labels.size();
    const std::size_t classes = training.model.classes.size();
    // The classes have no parameters yet, so they make one run.
    const Comparison comparison(context, training.model, class_runs(training.model)[0], examples);
    const Array labels = context.upload(examples.labels, {count});
    std::size_t batch = comparison.batch();
    if (options.per_class) {
        // Trying thresholds is one launch of count^2 steps a set.
        const std::size_t steps = context.device().compute_units << 27U;
        batch = std::clamp<std::size_t>(steps / (count * count), 1, batch);
    }

    HostArray fitness(DType::u32, {sets.size(), options.per_class ? classes : 1});
    for (std::size_t first = 0; first < sets.size(); first += batch) {
        const std::size_t end = std::min(first + batch, sets.size());
        const Array similarities = context.empty(DType::i64, {end - first, count, classes});
        comparison.similarities_into(sets.subspan(first, end - first), similarities);
        reduce_to_fitness(context, similarities, labels, options.per_class)
            .download_into(fitness.slice(0, first, end));
        if (options.progress) {
            options.progress(end, sets.size());
        }
    }
    return fitness;
}

Validation validate(const Model& model, const HostView& similarities,
                    std::span<const std::int32_t> labels) {
    const std::vector<Prediction> all = predict(model, similarities, false);
    std::vector<Prediction> predictions;
    std::vector<std::string> truth;
    for (std::size_t index = 0; index < labels.size(); ++index) {
        // The only template of its class has nothing to be recognised by.
        if (std::isfinite(similarities.select(0, index).values<double>()[labels[index]])) {
            predictions.push_back(all[index]);
            truth.push_back(model.classes[labels[index]].label);
        }
    }
    const Evaluation evaluation = evaluate(model, predictions, truth);
    return {truth.size(), evaluation.accuracy, evaluation.f1};
}

Model finish_model(const Context& context, const TrainingSet& training,
                   std::span<const Parameters> chosen) {
    Model model = training.model;
    require(chosen.size() == 1 || chosen.size() == model.classes.size(),
            "wlcss train: expected one parameter set, or one for each of the ",
            model.classes.size(), " classes, got ", chosen.size());
    for (std::size_t gesture = 0; gesture < model.classes.size(); ++gesture) {
        model.classes[gesture].parameters = chosen[gesture % chosen.size()];
    }
    const Examples examples = training.examples_for(1);
    const HostArray similarities = class_similarities(context, model, examples);
    choose_thresholds(similarities, examples.labels, model);
    choose_spot_thresholds(context, training.series, model);
    model.validation = validate(model, similarities, examples.labels);
    if (model.validation.examples == 0) {
        context.warn("wlcss train: no class has a second example to test on, so the parameters "
                     "and thresholds are guesses");
    }
    return model;
}

} // namespace

Model train(const Context& context, const Dataset& data, const TrainOptions& options) {
    TrainingSet training(data, options);
    const std::vector<Parameters> grid = grid_for(training, options);
    prepare(context, training, grid);
    return finish_model(context, training,
                        fittest(grid, fitness_of(context, training, grid, options)));
}

std::vector<Parameters> search_grid(const Dataset& data, const TrainOptions& options) {
    return grid_for(TrainingSet(data, options), options);
}

HostArray fitness(const Context& context, const Dataset& data, std::span<const Parameters> sets,
                  const TrainOptions& options) {
    TrainingSet training(data, options);
    prepare(context, training, sets);
    return fitness_of(context, training, sets, options);
}

std::vector<Parameters> fittest(std::span<const Parameters> sets, const HostView& fitness) {
    require(!sets.empty() && fitness.rank() == 2 && fitness.extent(0) == sets.size(),
            "wlcss fittest: expected a row of fitness for each of the ", sets.size(), " sets, got ",
            fitness.shape());
    std::vector<Parameters> chosen;
    for (std::size_t column = 0; column < fitness.extent(1); ++column) {
        const HostArray copy = HostArray::copy_of(fitness.select(1, column), DType::u32);
        const std::span<const std::uint32_t> values = copy.values<std::uint32_t>();
        chosen.push_back(sets[std::max_element(values.begin(), values.end()) - values.begin()]);
    }
    return chosen;
}

Model train_with(const Context& context, const Dataset& data, std::span<const Parameters> chosen,
                 const TrainOptions& options) {
    TrainingSet training(data, options);
    prepare(context, training, chosen);
    return finish_model(context, training, chosen);
}

} // namespace powertrain::wlcss
