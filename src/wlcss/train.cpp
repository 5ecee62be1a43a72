#include "wlcss/train.hpp"

#include <algorithm>
#include <cmath>

#include "support/function_ref.hpp"
#include "support/require.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/classify.hpp"
#include "wlcss/rehearsal.hpp"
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
    const Examples examples = training.examples(
        training.affordable_under(options.grid.empty() ? default_grid(training).size() : 0));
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

Model with_parameters(const TrainingSet& training, std::span<const Parameters> chosen) {
    Model model = training.model;
    require(chosen.size() == 1 || chosen.size() == model.classes.size(),
            "wlcss train: expected one parameter set, or one for each of the ",
            model.classes.size(), " classes, got ", chosen.size());
    for (std::size_t gesture = 0; gesture < model.classes.size(); ++gesture) {
        model.classes[gesture].parameters = chosen[gesture % chosen.size()];
    }
    return model;
}

/// With the thresholds and the validation that these similarities give.
Model judged_by(Model model, const HostView& similarities, std::span<const std::int32_t> labels) {
    choose_thresholds(similarities, labels, model);
    model.validation = validate(model, similarities, labels);
    return model;
}

Model finish_model(const Context& context, const TrainingSet& training,
                   std::span<const Parameters> chosen) {
    const Model model = with_parameters(training, chosen);
    const Examples examples = training.examples(training.affordable_under(1));
    return judged_by(model, class_similarities(context, model, examples), examples.labels);
}

/// A model of frames that classifies as `raw` does.
Model with_classifier(Model model, const Model& raw) {
    model.validation = raw.validation;
    for (std::size_t index = 0; index < raw.classes.size(); ++index) {
        model.classes[index].parameters = raw.classes[index].parameters;
        model.classes[index].threshold = raw.classes[index].threshold;
        model.classes[index].raw_templates = raw.classes[index].templates;
    }
    return model;
}

/// Frames and samples make different mistakes, so both are used unless one alone is clearly better.
/// A small lead does not count: each had its parameters chosen on these very examples.
Model best_classifier(const Context& context, const TrainingSet& framed, const Model& by_frames,
                      const TrainingSet& samples, std::span<const Parameters> chosen) {
    constexpr double clear_lead = 0.05;
    const std::size_t count = std::min(framed.affordable_under(1), samples.affordable_under(1));
    const Examples examples = samples.examples(count);
    const Model raw = with_parameters(samples, chosen);
    const HostArray of_samples = class_similarities(context, raw, examples);
    const HostArray of_both =
        blended(of_samples, class_similarities(context, by_frames, framed.examples(count)));
    const Model by_samples =
        with_classifier(by_frames, judged_by(raw, of_samples, examples.labels));
    Model by_both = with_classifier(by_frames, judged_by(raw, of_both, examples.labels));
    by_both.blend = by_frames.classes[0].parameters;
    const Model& alone =
        by_samples.validation.accuracy > by_frames.validation.accuracy ? by_samples : by_frames;
    return alone.validation.accuracy > by_both.validation.accuracy + clear_lead ? alone : by_both;
}

std::vector<Parameters> frame_grid_for(const TrainingSet& framed, const TrainOptions& options) {
    return options.frame_grid.empty() ? default_frame_grid(framed) : options.frame_grid;
}

/// The first set under which most examples are most like their own class.
Parameters most_accurate(const Context& context, const TrainingSet& training,
                         std::span<const Parameters> sets) {
    const Examples examples = training.examples(training.affordable_under(sets.size()));
    const std::size_t classes = training.model.classes.size();
    const Comparison comparison(context, training.model, class_runs(training.model)[0], examples);
    std::vector<std::size_t> right(sets.size());
    for (std::size_t first = 0; first < sets.size(); first += comparison.batch()) {
        const std::size_t count = std::min(comparison.batch(), sets.size() - first);
        const Array batch = context.empty(DType::i64, {count, examples.labels.size(), classes});
        comparison.similarities_into(sets.subspan(first, count), batch);
        const HostArray similarities = batch.download();
        for (std::size_t row = 0; row < count * examples.labels.size(); ++row) {
            const auto own = similarities.values<std::int64_t>().subspan(row * classes, classes);
            const auto winner = std::max_element(own.begin(), own.end()) - own.begin();
            right[first + row / examples.labels.size()] +=
                winner == examples.labels[row % examples.labels.size()] ? 1 : 0;
        }
    }
    return sets[std::max_element(right.begin(), right.end()) - right.begin()];
}

bool takes_frames(const Dataset& data, const TrainOptions& options) {
    return options.features == Features::frames && options.table.symbols == 0 &&
           2 * data.series.channels() <= max_channels;
}

bool must_classify_samples(const TrainOptions& options) {
    return !options.grid.empty() || options.per_class;
}

/// Reports a part of the work as the thousandths from `first` to `end` of it all.
Progress part_of_progress(const Progress& whole, std::size_t first, std::size_t end) {
    return !whole ? whole : [=](std::size_t done, std::size_t total) {
        whole(first + (end - first) * done / total, 1000);
    };
}

/// Prepares the examples as samples, and gives their parameters.
using ChooseForSamples = FunctionRef<std::vector<Parameters>(TrainingSet&, const TrainOptions&)>;

Model train_on_frames(const Context& context, const Dataset& data, const Recording* recording,
                      const TrainOptions& options, ChooseForSamples choose) {
    TrainingSet framed(data, options, Features::frames);
    const std::vector<Parameters> sets = frame_grid_for(framed, options);
    prepare(context, framed, sets);
    Model model = framed.model;
    if (!must_classify_samples(options)) {
        model = finish_model(context, framed, std::vector{most_accurate(context, framed, sets)});
    }
    constexpr std::size_t searched = 700;
    if (model.validation.accuracy < 1) {
        TrainingSet samples(data, options);
        TrainOptions search = options;
        search.progress = part_of_progress(options.progress, 0, searched);
        const std::vector<Parameters> chosen = choose(samples, search);
        model = must_classify_samples(options)
                    ? with_classifier(model, finish_model(context, samples, chosen))
                    : best_classifier(context, framed, model, samples, chosen);
    }
    model.frames = rehearse_spotting(context, framed, data, recording, sets,
                                     part_of_progress(options.progress, searched, 1000));
    return model;
}

Model train_model(const Context& context, const Dataset& data, const Recording* recording,
                  const TrainOptions& options, ChooseForSamples choose) {
    Model model;
    if (takes_frames(data, options)) {
        model = train_on_frames(context, data, recording, options, choose);
    } else {
        require(!options.step && options.frame_grid.empty(),
                "wlcss train: a step and a frame grid are for frames, and this model is of raw "
                "samples");
        TrainingSet samples(data, options);
        model = finish_model(context, samples, choose(samples, options));
        choose_spot_thresholds(context, samples.series, model);
    }
    if (model.validation.examples == 0) {
        context.warn("wlcss train: no class has a second example to test on, so the parameters "
                     "and thresholds are guesses");
    }
    return model;
}

Model search_and_train(const Context& context, const Dataset& data, const Recording* recording,
                       const TrainOptions& options) {
    return train_model(context, data, recording, options,
                       [&](TrainingSet& samples, const TrainOptions& search) {
                           const std::vector<Parameters> grid = grid_for(samples, search);
                           prepare(context, samples, grid);
                           return fittest(grid, fitness_of(context, samples, grid, search));
                       });
}

} // namespace

Model train(const Context& context, const Dataset& data, const TrainOptions& options) {
    return search_and_train(context, data, nullptr, options);
}

Model train_recording(const Context& context, const Recording& recording,
                      const TrainOptions& options) {
    const std::size_t channels = recording.channels;
    Dataset data{RealSeries(channels)};
    check_values({.quantiser = {.low = std::vector<double>(channels)}}, recording.values, "");
    require(!recording.events.empty(), "wlcss train: the recording has no events");
    Recording sorted = recording;
    std::stable_sort(sorted.events.begin(), sorted.events.end(),
                     [](const Event& a, const Event& b) { return a.start < b.start; });
    const std::size_t samples = recording.values.size() / channels;
    std::uint64_t first_free = 0;
    for (const auto& [start, end, label] : sorted.events) {
        require(start <= end && end < samples, "wlcss train: the event from ", start, " to ", end,
                " is no stretch of the samples 0 to ", static_cast<std::int64_t>(samples) - 1);
        require(start >= first_free, "wlcss train: the event from ", start, " to ", end,
                " overlaps the one that ends at ", first_free - 1, "; ends are included");
        first_free = end + 1;
        data.series.add(
            std::span(sorted.values).subspan(start * channels, (first_free - start) * channels));
        data.labels.push_back(label);
    }
    return search_and_train(context, data, &sorted, options);
}

std::size_t sets_tried(const Dataset& data, const TrainOptions& options, const Model& model) {
    if (!model.frames || must_classify_samples(options)) {
        return search_grid(data, options).size();
    }
    const bool searched = model.validation.accuracy < 1 || !model.classes[0].raw_templates.empty();
    return frame_grid_for(TrainingSet(data, options, Features::frames), options).size() +
           (searched ? search_grid(data, options).size() : 0);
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
    return train_model(context, data, nullptr, options,
                       [&](TrainingSet& samples, const TrainOptions& /*search*/) {
                           prepare(context, samples, chosen);
                           return std::vector(chosen.begin(), chosen.end());
                       });
}

} // namespace powertrain::wlcss
