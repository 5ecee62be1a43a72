#include <powertrain/wlcss.hpp>

#include "reference/cases/checks.hpp"
#include "reference/compare.hpp"
#include "reference/gestures.hpp"
#include "reference/wlcss.hpp"
#include "support/require.hpp"

namespace powertrain::selftest {
namespace {

struct ScoreCase {
    std::size_t sets;
    reference::RandomSeries templates;
    reference::RandomSeries streams;
    bool trace = false;
    bool table = false;
    /// Large parameters leave the range of floats.
    std::size_t largest_parameter = 9;
};

Check score_check(const char* name, const ScoreCase& shape) {
    return {name, [shape](const Context& context) {
                reference::Random random(5);
                const wlcss::IntegerSeries templates = random_series(random, shape.templates);
                const wlcss::IntegerSeries streams = random_series(random, shape.streams);
                std::vector sets = random_parameters(random, shape.sets, 1, 9);
                sets.back().reward = static_cast<std::int32_t>(shape.largest_parameter);
                // Without a penalty a piece never forgets its start, so its seams must be mended.
                sets.front().penalty = 0;
                const wlcss::DistanceTable table = shape.table
                                                       ? random_table(random, shape.streams.levels)
                                                       : wlcss::DistanceTable{};
                reference::require_match(
                    "the scores",
                    (shape.trace ? wlcss::trace : wlcss::score)(context, {context, templates},
                                                                {context, streams}, sets, {table})
                        .download(),
                    (shape.trace ? reference::wlcss_trace
                                 : reference::wlcss_score)(templates, streams, sets, table));
            }};
}

/// Both kinds of fitness must be perfect for a set that tells these classes apart, and not for
/// one that accepts any distance.
void check_wlcss_fitness(const Context& context) {
    const wlcss::Dataset data{{{0, 9, 0}, {0, 9, 9, 0}, {9, 0, 9}, {9, 0, 0, 9}},
                              {"a", "a", "b", "b"}};
    const std::vector<wlcss::Parameters> sets{{4, 1, 63}, {4, 1, 0}};
    for (const bool per_class : {false, true}) {
        const HostArray fitness = wlcss::fitness(context, data, sets, {.per_class = per_class});
        const std::span<const std::uint32_t> values = fitness.values<std::uint32_t>();
        require(values.front() < 1U << 31U && values.back() >= 1U << 31U,
                "the fitness is wrong: ", values.front(), " and ", values.back());
    }
}

void check_wlcss_spotting(const Context& context) {
    reference::Random random(6);
    wlcss::Model model{.quantiser = {8, {0}, {1}}};
    for (const char* label : {"a", "b"}) {
        model.classes.push_back(
            {label, {5, 1, 1}, 0.3, random_series(random, {1, 3, 6, 1, 8}), {4}});
    }
    const HostArray signal = reference::random_array(DType::f64, {211}, 7);
    const std::span<const double> values = signal.values<double>();
    wlcss::Spotter spotter(context, model);
    std::vector<wlcss::Hit> hits = spotter.push(values.first(13));
    for (const std::vector<wlcss::Hit>& more :
         {spotter.push(values.subspan(13)), spotter.finish()}) {
        hits.insert(hits.end(), more.begin(), more.end());
    }
    require(!hits.empty() && hits == reference::spot_gestures(model, values), "the hits differ");
}

} // namespace

std::vector<Check> wlcss_checks() {
    return {
        score_check("wlcss score across sets", {15, {2, 1, 5}, {3, 1, 45}}),
        score_check("wlcss score in int32, three channels",
                    {1, {2, 2, 3, 3}, {19, 1, 27, 3}, false, false, 10'000'000}),
        score_check("wlcss trace in pieces, symbol table",
                    {1, {2, 3, 4, 1, 16}, {1, 150, 150, 1, 16}, true, true}),
        {"wlcss fitness", check_wlcss_fitness},
        {"wlcss spot", check_wlcss_spotting},
    };
}

} // namespace powertrain::selftest

std::vector<powertrain::reference::Case> powertrain::reference::wlcss_cases() {
    return selftest::as_cases(selftest::wlcss_checks());
}
