#include <powertrain/io/npy.hpp>
#include <powertrain/io/wlcss.hpp>

#include "reference/wlcss.hpp"
#include "runtime/tuning.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

using reference::random_parameters;
using reference::random_series;
using wlcss::IntegerSeries;
using ParameterSets = std::vector<wlcss::Parameters>;

void check_scores(const Context& device, const IntegerSeries& templates,
                  const IntegerSeries& streams, const ParameterSets& sets,
                  const wlcss::DistanceTable& table = {}) {
    const Array got = wlcss::score(device, {device, templates}, {device, streams}, sets, {table});
    CHECK(mismatch(got.download(), reference::wlcss_score(templates, streams, sets, table)) == "");
}

void check_traces(const IntegerSeries& templates, const IntegerSeries& streams,
                  const ParameterSets& sets) {
    const Array got = wlcss::trace(context(), {context(), templates}, {context(), streams}, sets);
    CHECK(mismatch(got.download(), reference::wlcss_trace(templates, streams, sets)) == "");
}

std::string score_error(const IntegerSeries& templates, const IntegerSeries& streams,
                        const ParameterSets& sets, const wlcss::DistanceTable& table = {}) {
    return error_of([&] { check_scores(context(), templates, streams, sets, table); });
}

} // namespace

TEST_SUITE("wlcss") {

    TEST_CASE("wlcss: the original's goldens") {
        check_goldens(test_file("golden/wlcss"));
    }

    TEST_CASE("wlcss: a worked trace") {
        const IntegerSeries pattern{{11, 12, 9, 10}};
        const IntegerSeries stream{{13, 11, 12, 9, 10, 12, 11, 11, 10, 10, 12, 9, 9, 11, 12, 10}};
        const std::vector want{-3, 4, 11, 23, 32, 30, 29, 28, 24, 23, 21, 21, 21, 20, 18, 22};
        const Array got = wlcss::trace(context(), {context(), pattern}, {context(), stream},
                                       ParameterSets{{8, 1, 0}});
        CHECK(mismatch(got.download(), HostView(want, {1, 1, 16})) == "");
    }

    TEST_CASE("wlcss: ragged series under any number of sets") {
        Random random(1);
        for (const std::size_t count : {1, 2, 3, 12, 16, 17, 31, 70, 1100}) {
            const IntegerSeries templates = random_series(random, {random.between(1, 4), 1, 70});
            const IntegerSeries streams = random_series(random, {random.between(1, 40), 1, 90});
            const ParameterSets sets = random_parameters(random, count, 0, 40);
            check_scores(context(), templates, streams, sets);
            check_traces(templates, streams, sets);
        }
    }

    TEST_CASE("wlcss: long templates and streams take several launches") {
        Random random(2);
        IntegerSeries streams = random_series(random, {40, 1, 9});
        streams.add(random_series(random, {1, 4500})[0]);
        check_scores(context(), random_series(random, {2, 1200, 1500}), streams,
                     random_parameters(random, 16, 0, 20));
    }

    TEST_CASE("wlcss: channels and symbol tables") {
        Random random(3);
        check_scores(context(), random_series(random, {3, 1, 20, 3}),
                     random_series(random, {21, 1, 60, 3}), random_parameters(random, 1, 20, 60));
        check_scores(context(), random_series(random, {3, 1, 20, 2, 9}),
                     random_series(random, {5, 1, 60, 2, 9}), random_parameters(random, 30, 0, 9),
                     reference::random_table(random, 9));
    }

    TEST_CASE("wlcss: a long stream is exact however slowly its seams settle") {
        Random random(4);
        const IntegerSeries templates = random_series(random, {3, 5, 24});
        std::vector<std::int32_t> values(30'001, 63);
        IntegerSeries streams = random_series(random, {2, 9000, 20'000});
        streams.add(values);
        // What a burst earns is never lost without a penalty, through all the rest that follows.
        std::copy_n(templates[0].begin(), templates.length(0), values.begin() + 100);
        streams.add(values);
        streams.add(std::vector{7});
        for (const ParameterSets& sets : {ParameterSets{{9, 0, 0}, {5, 2, 3}, {0, 0, 63}},
                                          random_parameters(random, 16, 0, 2)}) {
            check_traces(templates, streams, sets);
            check_scores(context(), templates, streams, sets);
        }
    }

    TEST_CASE("wlcss: scores are exact up to the edges of floats and of int32") {
        const IntegerSeries pattern{{0, 0, 0, 0}};
        const IntegerSeries streams{{0, 0, 0, 0, 0}, {1, 1, 1, 1, 1}, {1, 0, 1, 0, 0}};
        for (const std::int32_t large :
             {(1 << 20) - 1, (1 << 20) + 1, (1 << 23) + 1, (1 << 29) - 1}) {
            check_scores(context(), pattern, streams, {{large, large, 0}});
        }
        check_scores(context(), {{2'000'000'001, 2'000'000'003}}, {{2'000'000'002, 2'000'000'003}},
                     {{3, 1, 0}, {3, 1, 2'147'483'647}});
    }

    TEST_CASE("wlcss: scores are exact on both sides of the edge of 16 bits") {
        const IntegerSeries pattern{{0, 0, 0, 0}};
        const IntegerSeries streams{{0, 0, 0, 0, 0}, {1, 1, 1, 1, 1}, {1, 0, 1, 0, 0}};
        for (const std::int32_t large : {7935, 7936, 8191, 8192}) {
            ParameterSets sets;
            for (std::int32_t set = 0; set < 16; ++set) {
                sets.push_back({set % 2 * large, set / 2 % 2 * large, set / 4 % 3 / 2 * 70'000});
            }
            check_scores(context(), pattern, streams, sets);
        }
        check_scores(context(), {{0}}, {{31'743}, {31'742}, {1}},
                     ParameterSets(16, {5, 1, 31'742}));
    }

    TEST_CASE("wlcss: sets that are sorted by their accepted distance keep their places") {
        const ScopedVariable limits("POWERTRAIN_LIMITS", "allocation=4M,bus=1");
        const Context sorting;
        runtime::set_tuned(sorting, "wlcss.pairs", 2);
        runtime::set_tuned(sorting, "wlcss.sort_sets", 1);
        Random random(7);
        const IntegerSeries templates = random_series(random, {3, 1, 4});
        const IntegerSeries streams = random_series(random, {400, 1, 3});
        ParameterSets sets = random_parameters(random, 500, 1, 9);
        sets[3].accepted = 70'000;
        sets[4].accepted = 80'000;
        // More scores than one piece holds.
        const HostArray scores(DType::i32, {500, 400, 3});
        wlcss::score_into(sorting, templates, streams, sets, scores);
        CHECK(mismatch(scores, reference::wlcss_score(templates, streams, sets)) == "");
        check_scores(sorting, templates, random_series(random, {1, 900}), sets);
    }

    TEST_CASE("wlcss: series in host memory may be larger than the device") {
        const ScopedVariable limits("POWERTRAIN_LIMITS", "allocation=64K,bus=1");
        const Context small;
        Random random(6);
        const IntegerSeries templates = random_series(random, {3, 2, 9});
        IntegerSeries streams = random_series(random, {700, 1, 60});
        streams.add(random_series(random, {1, 40'000})[0]);
        const ParameterSets sets{{9, 0, 0}, {5, 2, 3}};
        const HostArray scores(DType::i32, {2, 701, 3});
        wlcss::score_into(small, templates, streams, sets, scores);
        CHECK(mismatch(scores, reference::wlcss_score(templates, streams, sets)) == "");
        const HostArray traces(DType::i32, {2, 3, streams.values().size()});
        wlcss::trace_into(small, templates, streams, sets, traces);
        CHECK(mismatch(traces, reference::wlcss_trace(templates, streams, sets)) == "");
    }

    TEST_CASE("wlcss: what cannot be scored exactly is refused") {
        const IntegerSeries series{{0, 1, 2, 3}};
        CHECK(contains(score_error(series, series, {{1 << 29, 1, 0}}), "overflow int32"));
        CHECK(contains(score_error(series, series, {{1, 1 << 28, 0}}), "overflow int32"));
        CHECK(
            contains(score_error({{-2'000'000'000}}, {{2'000'000'000}}, {{1, 0, 0}}), "overflow"));
        CHECK(contains(score_error(series, series, {{1, -1, 0}}), "negative"));
        CHECK(contains(score_error(series, series, {}), "parameter sets"));
        CHECK(contains(score_error(series, {}, {{}}), "no series"));
        CHECK(contains(score_error(series, series, {{}}, {2, {0, 1, 1, 0}}), "the symbol 3"));
        CHECK(contains(score_error(series, series, {{}}, {4, {0, 1}}), "needs 16 distances"));
        IntegerSeries pairs(2);
        pairs.add(series[0]);
        CHECK(contains(score_error(series, pairs, {{}}), "channels"));
        CHECK(contains(error_of([&] { pairs.add(std::vector{1, 2, 3}); }), "3 values"));
    }

    TEST_CASE("wlcss: outputs may be views, and a warm call allocates nothing") {
        Random random(5);
        const IntegerSeries templates = random_series(random, {3, 4, 9});
        const IntegerSeries streams = random_series(random, {5, 20});
        const ParameterSets sets = random_parameters(random, 2, 0, 9);
        const wlcss::DeviceSeries on_device(context(), templates);
        const wlcss::DeviceSeries against(context(), streams);
        const Array scores = context().zeros(DType::i32, {4, 5, 2}).slice(0, 1, 4).swap_axes(0, 2);
        const auto call = [&] { wlcss::score_into(context(), on_device, against, sets, scores); };
        call();
        CHECK(host_allocations(call) == 0);
        CHECK(mismatch(scores.download(), reference::wlcss_score(templates, streams, sets)) == "");
        for (const Array& traces : {context().zeros(DType::i32, {2, 3, 103}).slice(2, 3, 103),
                                    context().zeros(DType::i32, {100, 3, 2}).swap_axes(0, 2)}) {
            wlcss::trace_into(context(), on_device, against, sets, traces);
            CHECK(mismatch(traces.download(), reference::wlcss_trace(templates, streams, sets)) ==
                  "");
        }
    }

    TEST_CASE("wlcss: a result larger than its memory goes to the file in blocks") {
        const TempFolder folder;
        const auto golden = [](const char* name) { return test_file("golden/wlcss") / name; };
        for (const bool trace : {false, true}) {
            io::score_series(context(), golden("w00.templates.csv"), golden("w00.streams.csv"),
                             folder / "out.npy",
                             {.sets = io::read_parameters(golden("w00.params.csv")),
                              .trace = trace,
                              .memory = trace ? 900U : 16U});
            CHECK(mismatch(io::read_npy(folder / "out.npy"),
                           io::read_npy(
                               golden(trace ? "w00_trace.expect.npy" : "w00.expect.npy"))) == "");
        }
    }

    TEST_CASE("wlcss: a refused job leaves no file") {
        const TempFolder folder;
        write_file(folder / "series.csv", "0,100000\n");
        write_file(folder / "sets.csv", "1,100000,0\n");
        const Outcome outcome = run_cli(
            {"wlcss", "score", "series.csv", "series.csv", "out.npy", "--params", "sets.csv"},
            {.folder = folder.path()});
        CHECK(outcome.status == 1);
        CHECK(contains(outcome.err, "overflow int32"));
        CHECK(folder.names() == std::vector<std::string>{"series.csv", "sets.csv"});
    }
}

} // namespace powertrain::test
