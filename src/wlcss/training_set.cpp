#include "wlcss/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "support/arithmetic.hpp"
#include "wlcss/bounds.hpp"

namespace powertrain::wlcss {
namespace {

/// Numbers by value, then words.
auto label_order(const std::string& label) {
    const std::optional<double> number = parse_double(label);
    const bool is_word = !number || std::isnan(*number);
    return std::tuple(is_word, is_word ? 0 : *number, label);
}

Model model_without_classes(const RealSeries& series, const TrainOptions& options) {
    check_table(options.table);
    if (options.table.symbols == 0) {
        return {.quantiser = fit_quantiser(series, options.levels)};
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

TrainingSet::TrainingSet(const Dataset& data, const TrainOptions& options)
    : templates(options.templates), model(model_without_classes(data.series, options)),
      series(model_levels(model, data.series)), own_templates(series.size(), -1) {
    require(!series.empty() && series.size() <= max_examples, "wlcss train: expected 1 to ",
            max_examples, " examples, got ", series.size());
    require(data.labels.size() == series.size(), "wlcss train: there are ", series.size(),
            " series and ", data.labels.size(), " labels");
    std::map<decltype(label_order("")), std::vector<std::size_t>> by_label;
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

Examples TrainingSet::examples_for(std::size_t sets) const {
    const auto count = static_cast<double>(series.size());
    const double work = std::max(cells_per_set() * static_cast<double>(sets), work_budget);
    const std::size_t wanted =
        std::max<std::size_t>(static_cast<std::size_t>(count * (work_budget / work)), 48);
    Examples examples{IntegerSeries(series.channels())};
    for (std::size_t gesture = 0; gesture < members.size(); ++gesture) {
        const std::size_t share = ceil_div(members[gesture].size() * wanted, series.size());
        for (const std::size_t index : thinned(members[gesture], std::max<std::size_t>(share, 3))) {
            examples.series.add(series[index]);
            examples.labels.push_back(static_cast<std::int32_t>(gesture));
            examples.own_templates.push_back(own_templates[index]);
        }
    }
    return examples;
}

std::int32_t TrainingSet::largest_distance() const {
    const SeriesSummary any{series.channels(), 1, 0,
                            static_cast<std::int32_t>(model.quantiser.levels - 1)};
    const Parameters unit_penalty{1, 1, 0};
    return static_cast<std::int32_t>(checked_bound(any, any, {&unit_penalty, 1}, model.table));
}

Parameters TrainingSet::ordinary_parameters() const {
    const std::int32_t distance = largest_distance();
    return {distance / 8 + 1, 1, distance / 31};
}

} // namespace powertrain::wlcss
