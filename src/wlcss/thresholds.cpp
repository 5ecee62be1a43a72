#include "wlcss/thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/text.hpp"
#include "wlcss/bounds.hpp"

namespace powertrain::wlcss {
namespace {

struct Judged {
    double similarity;
    bool own;
};

/// Halfway between the similarities on either side of the best cut; of equal cuts, the lowest.
double best_threshold(std::vector<Judged> examples) {
    std::sort(examples.begin(), examples.end(),
              [](const Judged& a, const Judged& b) { return a.similarity > b.similarity; });
    const auto own = static_cast<std::size_t>(std::count_if(
        examples.begin(), examples.end(), [](const Judged& example) { return example.own; }));
    if (own == 0) {
        return examples.empty() ? 0.5 : (1 + examples.front().similarity) / 2;
    }
    std::size_t best_taken = 0;
    std::size_t best_found = 0;
    for (std::size_t taken = 1, found = 0; taken <= examples.size(); ++taken) {
        found += examples[taken - 1].own ? 1 : 0;
        const bool can_cut =
            taken == examples.size() || examples[taken].similarity < examples[taken - 1].similarity;
        // F1 is 2 found / (own + taken).
        if (can_cut && found * (own + best_taken) >= best_found * (own + taken)) {
            best_taken = taken;
            best_found = found;
        }
    }
    const double lowest = examples[best_taken - 1].similarity;
    const double next =
        best_taken < examples.size() ? examples[best_taken].similarity : 2 * lowest - 1;
    return (lowest + next) / 2;
}

} // namespace

void choose_thresholds(const HostView& similarities, std::span<const std::int32_t> labels,
                       Model& model) {
    const std::span<const double> values = similarities.values<double>();
    const std::size_t classes = model.classes.size();
    for (std::size_t gesture = 0; gesture < classes; ++gesture) {
        std::vector<Judged> examples;
        for (std::size_t index = 0; index < labels.size(); ++index) {
            if (const double value = values[index * classes + gesture]; std::isfinite(value)) {
                examples.push_back({value, static_cast<std::size_t>(labels[index]) == gesture});
            }
        }
        model.classes[gesture].threshold = best_threshold(std::move(examples));
    }
}

void choose_spot_thresholds(const Context& context, const IntegerSeries& examples, Model& model) {
    // How far along the way from a resting sensor's score to a perfect one a hit must be.
    constexpr std::int64_t clearance_percent = 15;
    std::size_t like_rest = 0;
    const std::vector<std::int32_t> sample = resting_sample(examples);
    for (const ClassRun& run : class_runs(model)) {
        std::vector<std::int32_t> values;
        for (std::size_t left = summary_of(run.templates).longest; left > 0; --left) {
            values.insert(values.end(), sample.begin(), sample.end());
        }
        IntegerSeries rest(examples.channels());
        rest.add(values);
        const HostArray scores = score(context, {context, run.templates}, {context, rest},
                                       {&run.parameters, 1}, {model.table})
                                     .download();
        auto at_rest = scores.values<std::int32_t>().begin();
        for (Gesture& gesture : std::span(model.classes).subspan(run.first, run.count)) {
            for (std::size_t index = 0; index < gesture.templates.size(); ++index, ++at_rest) {
                const std::size_t length = gesture.templates.length(index);
                const std::int64_t perfect = trace_threshold(1, run.parameters, length);
                const std::int64_t clear =
                    *at_rest + (perfect - *at_rest) * clearance_percent / 100 + 1;
                like_rest += clear > perfect ? 1 : 0;
                gesture.spot_thresholds.push_back(
                    static_cast<std::int32_t>(std::clamp<std::int64_t>(
                        clear, trace_threshold(gesture.threshold, run.parameters, length),
                        std::numeric_limits<std::int32_t>::max())));
            }
        }
    }
    if (like_rest != 0) {
        context.warn(concat("wlcss train: a sensor at rest matches ", like_rest,
                            " of the templates perfectly, so spotting cannot use them; for that, "
                            "train on frames, or on a grid with smaller accepted distances"));
    }
}

std::int32_t trace_threshold(double share, const Parameters& parameters, std::size_t length) {
    using Limits = std::numeric_limits<std::int32_t>;
    const double highest = static_cast<double>(length) * parameters.reward;
    return static_cast<std::int32_t>(
        std::clamp<double>(std::ceil(share * highest), Limits::min(), Limits::max()));
}

} // namespace powertrain::wlcss
