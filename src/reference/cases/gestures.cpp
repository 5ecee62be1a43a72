#include "reference/gestures.hpp"

#include "reference/cases/wlcss.hpp"
#include "reference/wlcss.hpp"
#include "support/require.hpp"

namespace powertrain::reference {
namespace {

/// Both kinds of fitness must be perfect for the sets that tell two classes apart, and for no
/// others: the first and every third accept any distance.
Trial fitness_trial(const Setting& setting) {
    const wlcss::Dataset data{{{0, 9, 0}, {0, 9, 9, 0}, {9, 0, 9}, {9, 0, 0, 9}},
                              {"a", "a", "b", "b"}};
    std::vector<wlcss::Parameters> sets(80);
    for (std::size_t set = 0; set < sets.size(); ++set) {
        sets[set] = {4, 1, set % 3 == 0 ? 63 : 0};
    }
    const auto results = std::make_shared<std::vector<HostArray>>();
    return {.run =
                [=, context = setting.context] {
                    *results = {wlcss::fitness(context, data, sets),
                                wlcss::fitness(context, data, sets, {.per_class = true})};
                },
            .verify =
                [=] {
                    for (const HostArray& fitness : *results) {
                        const std::span<const std::uint32_t> values =
                            fitness.values<std::uint32_t>();
                        for (std::size_t at = 0; at < values.size(); ++at) {
                            const std::size_t set = at / fitness.extent(1);
                            require((values[at] >= 1U << 31U) == (set % 3 != 0),
                                    "the fitness of set ", set, " is wrong: ", values[at]);
                        }
                    }
                }};
}

/// The samples come in two calls, of which the second is long enough to be cut into pieces.
MakeTrial spotting_of(const wlcss::Model& model, std::size_t samples) {
    return [=](const Setting& setting) {
        const HostArray signal = random_array(DType::f64, {samples * model.channels()}, 7);
        const std::span<const double> values = signal.values<double>();
        const auto hits = std::make_shared<std::vector<wlcss::Hit>>();
        const auto run = [=, context = setting.context] {
            wlcss::Spotter spotter(context, model);
            const std::size_t first = values.size() / model.channels() / 7 * model.channels();
            *hits = spotter.push(values.first(first));
            for (const auto& more : {spotter.push(values.subspan(first)), spotter.finish()}) {
                hits->insert(hits->end(), more.begin(), more.end());
            }
        };
        const auto verify = [=] {
            require(!hits->empty() && *hits == spot_gestures(model, signal.values<double>()),
                    "the hits differ");
        };
        return Trial{.run = run, .verify = verify};
    };
}

wlcss::Model random_raw_model(Random& random) {
    wlcss::Model model{.quantiser = {8, {0}, {1}}};
    for (const char* label : {"a", "b"}) {
        model.classes.push_back(
            {label, {5, 1, 1}, 0.3, random_series(random, {1, 3, 6, 1, 8}), {4}});
    }
    return model;
}

wlcss::Model random_framed_model(Random& random, std::size_t step) {
    const std::vector<double> cuts{0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8};
    wlcss::Model model{.quantiser = {8, {0}, {1}},
                       .frames = wlcss::Frames{step, {cuts, cuts}, {6, 1, 3}, 5, 4}};
    for (const char* label : {"a", "b"}) {
        model.classes.push_back({label, {5, 1, 1}, 0.3, random_series(random, {2, 2, 17, 2, 7})});
    }
    return model;
}

} // namespace

std::vector<Case> gesture_cases() {
    Random random(6);
    return {{.operation = "wlcss fitness", .to_test = {{"of 80 sets", fitness_trial}}},
            {.operation = "wlcss spot",
             .to_test = {{"in samples", spotting_of(random_raw_model(random), 420)},
                         {"in frames", spotting_of(random_framed_model(random, 2), 401)}},
             .at_random = [](Random& draw) {
                 const std::size_t step = draw.between(1, 3);
                 const std::size_t samples = draw.between(1000, 3000);
                 return Variant{concat(samples, " samples in frames of ", step),
                                spotting_of(random_framed_model(draw, step), samples)};
             }}};
}

} // namespace powertrain::reference
