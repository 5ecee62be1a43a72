#include <algorithm>
#include <cmath>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/wlcss.hpp>

#include "reference/gestures.hpp"
#include "reference/wlcss.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

using reference::made_up_gestures;
using Hits = std::vector<wlcss::Hit>;

const wlcss::Model& made_up_model() {
    static const wlcss::Model model = [] {
        Random random(1);
        return wlcss::train(context(), made_up_gestures(random, {.count = 20}),
                            {.features = wlcss::Features::raw});
    }();
    return model;
}

double accuracy_on(const wlcss::Model& model, const wlcss::Dataset& data) {
    return evaluate(model, classify(context(), model, data.series), data.labels).accuracy;
}

Hits spot_in_pieces(wlcss::Spotter& spotter, std::span<const double> values, Random& random,
                    std::size_t largest) {
    Hits hits;
    const auto keep = [&](const Hits& more) { hits.insert(hits.end(), more.begin(), more.end()); };
    while (!values.empty()) {
        const std::size_t count = std::min(random.between(0, largest), values.size());
        keep(spotter.push(values.first(count)));
        values = values.subspan(count);
    }
    keep(spotter.finish());
    return hits;
}

/// Whole, in pieces and by the scalar reference.
void check_spotting(const wlcss::Model& model, std::span<const double> values,
                    const wlcss::SpotOptions& options = {}) {
    const Hits want = reference::spot_gestures(model, values, options);
    CHECK(!want.empty());
    CHECK(spot(context(), model, values, options) == want);
    Random random(2);
    wlcss::Spotter spotter(context(), model, options);
    for (const std::size_t largest : {7, 150, 2000}) {
        CHECK(spot_in_pieces(spotter, values, random, largest) == want);
    }
}

/// Leave-one-out similarities, (examples, classes), of a model that has every example as a
/// template.
std::vector<std::vector<double>> left_out(const wlcss::Model& model, const wlcss::Dataset& data) {
    const wlcss::IntegerSeries series = quantise(model.quantiser, data.series);
    const std::vector<std::string> labels = labels_of(model);
    std::vector rows(series.size(), std::vector(labels.size(), -HUGE_VAL));
    for (std::size_t at = 0; at < series.size() * series.size(); ++at) {
        const std::size_t stream = at / series.size();
        const std::size_t pattern = at % series.size();
        const auto gesture =
            std::find(labels.begin(), labels.end(), data.labels[pattern]) - labels.begin();
        const wlcss::Parameters& set = model.classes[gesture].parameters;
        const double score = reference::wlcss_pair(series[pattern], series[stream], 1, set, {});
        const auto longer =
            static_cast<double>(std::max(series.length(pattern), series.length(stream)));
        if (stream != pattern) {
            rows[stream][gesture] = std::max(rows[stream][gesture], score / set.reward / longer);
        }
    }
    return rows;
}

double class_f1(const std::vector<std::vector<double>>& rows, const wlcss::Dataset& data,
                const wlcss::Model& model, std::size_t gesture, double threshold) {
    double found = 0;
    double mistakes = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const bool own = data.labels[index] == model.classes[gesture].label;
        found += own && rows[index][gesture] >= threshold ? 1 : 0;
        mistakes += own != (rows[index][gesture] >= threshold) ? 1 : 0;
    }
    return 2 * found / (2 * found + mistakes);
}

} // namespace

TEST_SUITE("wlcss") {

    TEST_CASE("wlcss: quantising rounds, clamps and takes a flat channel") {
        wlcss::RealSeries series(2);
        series.add(std::vector<double>{-1, 5, 1, 5});
        const wlcss::Quantiser quantiser = fit_quantiser(series, 5);
        series.add(std::vector<double>{-9, 4, 0.24, 5, 0.26, 6, 1e308, 7});
        const wlcss::IntegerSeries levels = quantise(quantiser, series);
        CHECK(std::vector(levels[1].begin(), levels[1].end()) ==
              std::vector{0, 0, 2, 0, 3, 0, 4, 0});
        series.add(std::vector<double>{0, NAN});
        CHECK(contains(error_of([&] { quantise(quantiser, series); }), "series 2, sample 0"));
    }

    TEST_CASE("wlcss: a grid skips multiples") {
        const std::vector<wlcss::Parameters> want{{1, 0, 0}, {1, 0, 1}, {1, 1, 0},
                                                  {1, 1, 1}, {2, 1, 0}, {2, 1, 1}};
        CHECK(wlcss::make_grid(2) == want);
        CHECK(contains(error_of([] { wlcss::make_grid(257); }), "256"));
    }

    TEST_CASE("wlcss: fitness and thresholds agree with a scalar search") {
        Random random(3);
        const wlcss::Dataset data =
            made_up_gestures(random, {.count = 22, .length = 12, .noise = 1.2});
        const std::vector<wlcss::Parameters> sets = reference::random_parameters(random, 16, 1, 12);
        const HostArray overall = fitness(context(), data, sets);
        const HostArray per_class = fitness(context(), data, sets, {.per_class = true});
        const auto share = [](const HostArray& all, std::size_t at) {
            return doctest::Approx((all.values<std::uint32_t>()[at] >> 11U) * 0x1p-20)
                .epsilon(1e-5);
        };
        for (std::size_t set = 0; set < sets.size(); set += 3) {
            const wlcss::Model model = train_with(context(), data, std::span(sets).subspan(set, 1),
                                                  {.features = wlcss::Features::raw});
            const std::vector<std::vector<double>> rows = left_out(model, data);
            std::vector<wlcss::Prediction> predictions;
            predictions.reserve(rows.size());
            for (const std::vector<double>& row : rows) {
                predictions.push_back({static_cast<std::size_t>(
                    std::max_element(row.begin(), row.end()) - row.begin())});
            }
            const wlcss::Evaluation want = evaluate(model, predictions, data.labels);
            CHECK(model.validation == wlcss::Validation{22, want.accuracy, want.f1});
            CHECK(share(overall, set) == want.f1 * want.accuracy);
            for (std::size_t gesture = 0; gesture < 4; ++gesture) {
                double best = 0;
                for (const std::vector<double>& row : rows) {
                    best = std::max(best, class_f1(rows, data, model, gesture, row[gesture]));
                }
                CHECK(share(per_class, 4 * set + gesture) == best);
                CHECK(class_f1(rows, data, model, gesture, model.classes[gesture].threshold) ==
                      best);
            }
        }
    }

    TEST_CASE("wlcss: a search in slices, or with little memory, gives the same model") {
        Random random(4);
        const wlcss::Dataset data =
            made_up_gestures(random, {.count = 16, .length = 20, .noise = 0.7});
        for (const wlcss::TrainOptions& options :
             {wlcss::TrainOptions{}, {.templates = wlcss::Templates::one, .per_class = true}}) {
            const wlcss::Model whole = train(context(), data, options);
            const std::vector<wlcss::Parameters> grid = search_grid(data, options);
            const HostArray joined(DType::u32, {grid.size(), options.per_class ? 4 : 1});
            for (std::size_t first = 0; first < grid.size(); first += 200) {
                const std::size_t count = std::min<std::size_t>(200, grid.size() - first);
                copy_into(fitness(context(), data, std::span(grid).subspan(first, count), options),
                          joined.slice(0, first, first + count));
            }
            CHECK(train_with(context(), data, fittest(grid, joined), options) == whole);
            const ScopedVariable limits("POWERTRAIN_LIMITS", "allocation=128K");
            CHECK(train(Context(), data, options) == whole);
        }
    }

    TEST_CASE("wlcss: every kind of model recognises new gestures") {
        Random random(5);
        const wlcss::Dataset data = made_up_gestures(random, {.count = 20});
        const wlcss::Dataset unseen = made_up_gestures(random, {.count = 40});
        const wlcss::Model small = train(context(), data, {.templates = wlcss::Templates::one});
        CHECK(small.classes[0].templates.size() == 1);
        CHECK(small.validation.examples == 16);
        for (const wlcss::Model& model : {made_up_model(), small, train(context(), data),
                                          train(context(), data, {.per_class = true})}) {
            CHECK(accuracy_on(model, unseen) >= 0.95);
            CHECK(mismatch(similarities(context(), model, unseen.series),
                           reference::gesture_similarities(model, unseen.series),
                           {.absolute = 1e-8}) == "");
        }
        const wlcss::RealSeries nonsense{{9, -9, 9, -9, 9, -9, 9, -9}};
        CHECK(classify(context(), small, nonsense, {.reject = true})[0].rejected);
        CHECK(!classify(context(), small, nonsense)[0].rejected);
    }

    TEST_CASE("wlcss: symbols in two channels are compared through a table") {
        // 0 and 3 are alike, which their difference would not show.
        const wlcss::DistanceTable table{4, {0, 9, 9, 0, 9, 0, 9, 9, 9, 9, 0, 9, 0, 9, 9, 0}};
        wlcss::Dataset data{wlcss::RealSeries(2), {"10", "10", "9", "9"}};
        for (const double symbol : {0, 0, 2, 2}) {
            data.series.add(std::vector<double>(8, symbol));
        }
        const wlcss::Model model = train(context(), data, {.table = table});
        CHECK(labels_of(model) == std::vector<std::string>{"9", "10"});
        CHECK(io::model_from_json(io::model_to_json(model)) == model);
        wlcss::RealSeries unseen(2);
        unseen.add(std::vector<double>(8, 3));
        CHECK(classify(context(), model, unseen)[0] == wlcss::Prediction{1, 1.0, false});
        unseen.add(std::vector{1.0, 1.5});
        CHECK(contains(error_of([&] { classify(context(), model, unseen); }),
                       "a symbol from 0 to 3"));
    }

    TEST_CASE("wlcss: evaluation counts rejections and unknown labels as wrong") {
        const wlcss::Model model{.classes = {{"a"}, {"b"}, {"unused"}}};
        const std::vector<wlcss::Prediction> predictions{{0}, {0}, {1}, {1, 0, true}, {0}};
        const std::vector<std::string> labels{"a", "b", "b", "b", "other"};
        const wlcss::Evaluation evaluation = evaluate(model, predictions, labels);
        CHECK(evaluation.accuracy == 0.4);
        CHECK(evaluation.classes[1].confusion == std::vector<std::size_t>{1, 1, 0, 1});
        CHECK(evaluation.classes[3].label == "other");
        CHECK(evaluation.f1 == doctest::Approx((0.5 + 0.5 + 0) / 3));
    }

    TEST_CASE("wlcss: hits are the same whole, in pieces and from the reference") {
        Random random(6);
        std::vector<double> values = join_with_rests(random, made_up_gestures(random), 0.04).values;
        check_spotting(made_up_model(), values);
        check_spotting(made_up_model(), values, {.window = 3, .threshold = -0.5});

        // Without a penalty, paths and seams reach back through a whole constant stretch.
        wlcss::Model model = made_up_model();
        values.insert(values.begin() + 300, 2500, 5.0);
        model.classes[1].parameters.penalty = 0;
        check_spotting(model, values);
        for (wlcss::Gesture& gesture : model.classes) {
            gesture.parameters = {3, 0, 1};
        }
        check_spotting(model, values, {.threshold = 0.1});
        std::vector step(3000, 0.0);
        std::fill_n(step.begin(), 100, 5.0);
        check_spotting(model, step, {.threshold = 0.0});
    }

    TEST_CASE("wlcss: hits in frames are the same whole, in pieces and from the reference") {
        Random random(10);
        const wlcss::Model model = train_recording(
            context(), join_with_rests(random, made_up_gestures(random, {.length = 70}), 0.04));
        REQUIRE(model.frames.value_or(wlcss::Frames{}).step == 2);
        std::vector<double> values =
            join_with_rests(random, made_up_gestures(random, {.length = 70, .noise = 0.3}), 0.2)
                .values;
        values.resize(values.size() / 2 * 2 - 1);
        check_spotting(model, values);
        check_spotting(model, values, {.threshold = 1});

        const wlcss::Hit first = spot(context(), model, values).at(0);
        wlcss::Spotter spotter(context(), model);
        CHECK(spotter.push(std::span(values).first(first.end + spotter.delay())).empty());
        CHECK(spotter.push(std::span(values).subspan(first.end + spotter.delay(), 1)) ==
              Hits{first});
        for (const double posture : {-1.0, -0.5, 0.0, 0.7}) {
            CHECK(spot(context(), model, std::vector(400, posture), {.threshold = 1}).empty());
        }
    }

    TEST_CASE("wlcss: frames hold means and changes, on levels of equal counts") {
        const wlcss::Frames frames{2, {{1, 3, 5}, {0, 0.5, 1}}};
        // The means are 1, 3.5 and 8, and the changes 1, 1 and 2.
        const wlcss::IntegerSeries levels = frame_levels(frames, {{0, 2, 3, 4, 8}});
        CHECK(std::vector(levels[0].begin(), levels[0].end()) == std::vector{0, 2, 2, 2, 3, 3});
        const wlcss::Dataset data{{{0, 1, 2, 3}, {4, 5, 6, 9999}}, {"a", "a"}};
        CHECK(train(context(), data, {.levels = 3}).frames.value_or(frames).cuts ==
              std::vector<std::vector<double>>{{2, 6}, {1, 1}});
    }

    TEST_CASE("wlcss: classification keeps the samples where they do better than frames") {
        // Frames of 4 cannot tell these apart.
        wlcss::Dataset data;
        for (const char* label : {"early", "late", "early", "late"}) {
            data.series.add(label[0] == 'e' ? std::vector{0.0, 1.0, 0.0, 0.0}
                                            : std::vector{0.0, 0.0, 1.0, 0.0});
            data.labels.emplace_back(label);
        }
        const wlcss::Model model = train(context(), data, {.step = 4});
        CHECK(model.classes[0].raw_templates == wlcss::IntegerSeries{{0, 63, 0, 0}, {0, 63, 0, 0}});
        CHECK(accuracy_on(model, data) == 1);
        CHECK(io::model_from_json(io::model_to_json(model)) == model);
    }

    TEST_CASE("wlcss: where neither frames nor samples lead, similarities are the mean of both") {
        Random random(5);
        wlcss::Dataset data = made_up_gestures(random, {.count = 24, .length = 12});
        data.labels[0] = data.labels[1]; // Nothing is perfect, then.
        wlcss::Model model = train(context(), data);
        REQUIRE(model.blend.has_value());
        CHECK(mismatch(similarities(context(), model, data.series),
                       reference::gesture_similarities(model, data.series), {1e-8, 0}) == "");
        CHECK(io::model_from_json(io::model_to_json(model)) == model);
        for (wlcss::Gesture& gesture : model.classes) {
            gesture.raw_templates = {};
        }
        CHECK(contains(error_of([&] { check_model(model); }), "a blend needs"));
    }

    TEST_CASE("wlcss: a hit claims one event of its label that it shares half with") {
        const auto hit = [](std::uint64_t start, std::uint64_t end, const char* label) {
            return wlcss::Hit{.start = start, .end = end, .label = label};
        };
        const std::vector<wlcss::Event> events{
            {10, 19, "a"}, {30, 49, "a"}, {60, 79, "a"}, {90, 99, "b"}};
        const wlcss::SpotEvaluation result =
            wlcss::evaluate_hits(Hits{hit(10, 19, "a"), hit(11, 19, "a"), hit(40, 49, "a"),
                                      hit(71, 79, "a"), hit(90, 99, "a")},
                                 events);
        CHECK(result.correct == 2);
        CHECK(result.precision == 0.4);
        CHECK(result.recall == 0.5);
        CHECK(result.f1 == 4.0 / 9);
        CHECK(result.classes.at(0).recall == 2.0 / 3);
        CHECK(result.classes.at(1).f1 == 0);
        const auto error_with = [](const std::vector<wlcss::Event>& known) {
            return error_of([&] {
                wlcss::train_recording(context(), {1, std::vector(20, 0.0), known});
            });
        };
        CHECK(contains(error_with({{0, 9, "a"}, {9, 12, "b"}}), "overlaps"));
        CHECK(contains(error_with({{10, 20, "a"}}), "0 to 19"));
    }

    TEST_CASE("wlcss: a hit comes after the stated delay, and bad samples change nothing") {
        Random random(7);
        std::vector<double> values =
            join_with_rests(random, made_up_gestures(random, {1}), 0).values;
        values.resize(400, values.back());
        const Hits want = spot(context(), made_up_model(), values);
        REQUIRE(want.size() == 1);
        wlcss::Spotter spotter(context(), made_up_model());
        const std::size_t needed = want[0].end + spotter.delay();
        CHECK(spotter.push(std::span(values).first(needed)).empty());
        CHECK(contains(error_of([&] { spotter.push(std::vector<double>{0, NAN}); }), "finite"));
        CHECK(spotter.push(std::span(values).subspan(needed, 1)) == want);
    }

    TEST_CASE("wlcss: the commands train, classify and spot, and labels stay text") {
        const TempFolder folder;
        const auto run = [&](std::vector<std::string> arguments, const std::string& input = {}) {
            arguments.insert(arguments.begin(), "wlcss");
            return run_cli(arguments, {.input = input, .folder = folder.path()});
        };
        Random random(8);
        wlcss::Dataset data = made_up_gestures(random, {.count = 16});
        std::replace(data.labels.begin(), data.labels.end(), std::string("dip"),
                     std::string("=<b>&\"é"));
        std::string table;
        for (std::size_t index = 0; index < data.labels.size(); ++index) {
            table += data.labels[index];
            for (const double value : data.series[index]) {
                table += concat('\t', value);
            }
            table += '\n';
        }
        write_file(folder / "my data é.TSV", table);
        CHECK(contains(run({"train", "my data é.TSV", "m.json", "--grid", "2:16:2,1:1,4"}).out,
                       "tried 32 "));
        const Outcome classified =
            run({"classify", "m.json", "my data é.TSV", "--json", "--out", "l.csv"});
        CHECK(contains(classified.out, "\"accuracy\": 1,"));
        CHECK(contains(classified.out, R"("=<b>&\"é")"));
        CHECK(contains(read_file(folder / "l.csv", 9999), "\n\"'=<b>&\"\"é\",1.000000\n"));

        const wlcss::Recording recording = join_with_rests(random, data, 0.04);
        io::write_npy(folder / "r.npy", HostView(recording.values, {recording.values.size()}));
        std::string lines = "time;x\n";
        for (const double value : recording.values) {
            lines += concat("12:00;", value, '\n');
        }
        CHECK(run({"spot", "m.json", "r.npy", "h.csv", "--plot", "h.svg"}).status == 0);
        CHECK(run({"spot", "m.json", "-", "-"}, lines).out == read_file(folder / "h.csv", 9999));
        CHECK(contains(read_file(folder / "h.svg", 1 << 20), "=&lt;b&gt;&amp;"));

        CHECK(contains(run({"spot", "m.json", "r.npy", "r.npy"}).err, "input"));
        const std::vector<std::string> before = folder.names();
        CHECK(
            contains(run({"spot", "m.json", "-", "new.csv"}, "1\n2\nx\n").err, "line 3, column 1"));
        CHECK(folder.names() == before);
    }

    TEST_CASE("wlcss: accuracy on real recordings of hand gestures, in spotting") {
        const auto training = shared_file("data/gestures/Hand1_TRAIN.csv");
        const auto testing = shared_file("data/gestures/Hand1_TEST.csv");
        if (training && testing) {
            const TempFolder folder;
            io::train_gestures(context(), *training, folder / "m.json");
            const io::SpotGesturesReport report =
                io::spot_gestures(context(), folder / "m.json", *testing, folder / "h.csv");
            CHECK(report.evaluation.value_or(wlcss::SpotEvaluation{}).f1 >= 0.93);
        }
    }

    TEST_CASE("wlcss: accuracy on real recordings, with the defaults") {
        for (const auto& [name, least] : {std::pair{"GunPoint", 0.98},
                                          {"PickupGestureWiimoteZ", 0.7},
                                          {"BasicMotions", 0.92}}) {
            const auto training = shared_file(concat("data/gestures/", name, "_TRAIN.ts"));
            const auto testing = shared_file(concat("data/gestures/", name, "_TEST.ts"));
            if (training && testing) {
                CHECK(accuracy_on(train(context(), io::read_dataset(*training)),
                                  io::read_dataset(*testing)) >= least);
            }
        }
    }
}

} // namespace powertrain::test
