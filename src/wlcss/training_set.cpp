#include "wlcss/training_set.hpp"

#include <algorithm>
#include <map>

#include "support/arithmetic.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/frames.hpp"

namespace powertrain::wlcss {
namespace {

Model model_without_classes(const RealSeries& series, const TrainOptions& options,
                            Features features) {
    check_table(options.table);
    if (options.table.symbols == 0) {
        Model model{.quantiser = fit_quantiser(series, options.levels)};
        if (features == Features::frames) {
            const std::size_t step =
                std::clamp<std::size_t>(median_length(series) / 32, 1, max_step);
            model.frames = fit_frames(series, options.step.value_or(step), options.levels);
        }
        return model;
    }
    require(options.table.symbols >= 2, "wlcss train: a distance table needs at least 2 symbols");
    const auto last = static_cast<double>(options.table.symbols - 1);
    return {.quantiser = {options.table.symbols, std::vector<double>(series.channels(), 0),
                          std::vector<double>(series.channels(), last)},
            .table = options.table};
}

/// `count` of the indices, evenly spread.
std::vector<std::size_t> thinned(const std::vector<std::size_t>& indices, std::size_t count) {
    std::vector<std::size_t> kept(std::min(count, indices.size()));
    for (std::size_t at = 0; at < kept.size(); ++at) {
        kept[at] = indices[at * indices.size() / kept.size()];
    }
    return kept;
}

IntegerSeries picked(const IntegerSeries& series, const std::vector<std::size_t>& indices) {
    IntegerSeries chosen(series.channels());
    for (const std::size_t index : indices) {
        chosen.add(series[index]);
    }
    return chosen;
}

/// The member with the highest summed score on the others. A few hundred stand for a larger class.
std::size_t most_typical(const Context& context, const TrainingSet& training,
                         const std::vector<std::size_t>& members) {
    const std::vector<std::size_t> candidates = thinned(members, 512);
    const DeviceSeries series(context, picked(training.series, candidates));
    const Parameters set = training.ordinary_parameters();
    const HostArray result =
        score(context, series, series, {&set, 1}, {training.model.table}).download();
    const std::span<const std::int32_t> scores = result.values<std::int32_t>();
    std::vector<std::int64_t> sums(candidates.size());
    for (std::size_t at = 0; at < scores.size(); ++at) {
        sums[at % sums.size()] += at % sums.size() == at / sums.size() ? 0 : scores[at];
    }
    return candidates[std::max_element(sums.begin(), sums.end()) - sums.begin()];
}

} // namespace

TrainingSet::TrainingSet(const Dataset& data, const TrainOptions& options, Features features)
    : templates(options.templates), model(model_without_classes(data.series, options, features)),
      series(model_levels(model, data.series)), own_templates(series.size(), -1) {
    require(!series.empty() && series.size() <= max_examples, "wlcss train: expected 1 to ",
            max_examples, " examples, got ", series.size());
    require(data.labels.size() == series.size(), "wlcss train: there are ", series.size(),
            " series and ", data.labels.size(), " labels");
    std::map<LabelOrder, std::vector<std::size_t>> by_label;
    for (std::size_t index = 0; index < series.size(); ++index) {
        by_label[label_order(data.labels[index])].push_back(index);
    }
    for (auto& [order, indices] : by_label) {
        model.classes.push_back({.label = std::get<std::string>(order)});
        members.push_back(std::move(indices));
    }
}

void TrainingSet::choose_templates(const Context& context) {
    for (std::size_t gesture = 0; gesture < members.size(); ++gesture) {
        const std::vector<std::size_t> chosen =
            templates == Templates::all
                ? members[gesture]
                : std::vector{most_typical(context, *this, members[gesture])};
        model.classes[gesture].templates = picked(series, chosen);
        for (std::size_t at = 0; at < chosen.size(); ++at) {
            own_templates[chosen[at]] = static_cast<std::int32_t>(at);
        }
    }
}

double TrainingSet::cells_per_set() const {
    const auto samples = static_cast<double>(series.offset(series.size()));
    const double kept = templates == Templates::all ? 1
                                                    : static_cast<double>(members.size()) /
                                                          static_cast<double>(series.size());
    // A further channel adds about a third to the cost of a cell.
    return samples * samples * kept * static_cast<double>(series.channels() + 2) / 3;
}

std::size_t TrainingSet::affordable_under(std::size_t sets) const {
    const auto count = static_cast<double>(series.size());
    const double work = std::max(cells_per_set() * static_cast<double>(sets), work_budget);
    return std::max(static_cast<std::size_t>(count * (work_budget / work)), fewest_judged);
}

Examples TrainingSet::examples(std::size_t wanted) const {
    Examples examples{IntegerSeries(series.channels())};
    const std::vector<std::vector<std::size_t>> judged = even_share(wanted);
    for (std::size_t gesture = 0; gesture < judged.size(); ++gesture) {
        for (const std::size_t index : judged[gesture]) {
            examples.series.add(series[index]);
            examples.labels.push_back(static_cast<std::int32_t>(gesture));
            examples.own_templates.push_back(own_templates[index]);
        }
    }
    return examples;
}

std::vector<std::vector<std::size_t>> TrainingSet::even_share(std::size_t wanted) const {
    std::vector<std::vector<std::size_t>> kept;
    for (const std::vector<std::size_t>& indices : members) {
        const std::size_t share = ceil_div(indices.size() * wanted, series.size());
        kept.push_back(thinned(indices, std::max<std::size_t>(share, 3)));
    }
    return kept;
}

std::int32_t TrainingSet::unit_distance() const {
    return static_cast<std::int32_t>(series.channels() * model.quantiser.levels / 3);
}

std::int32_t TrainingSet::largest_distance() const {
    const SeriesSummary any{series.channels(), 1, 0,
                            static_cast<std::int32_t>(model.quantiser.levels - 1)};
    const Parameters unit_penalty{1, 1, 0};
    return static_cast<std::int32_t>(checked_bound(any, any, {&unit_penalty, 1}, model.table));
}

Parameters TrainingSet::ordinary_parameters() const {
    if (model.frames) {
        return default_frame_grid(*this).front();
    }
    const std::int32_t distance = largest_distance();
    return {distance / 8 + 1, 1, distance / 31};
}

} // namespace powertrain::wlcss
