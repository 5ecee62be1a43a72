#include "reference/cases/wlcss.hpp"

#include <algorithm>

#include "reference/compare.hpp"
#include "reference/wlcss.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

/// How the parameters are drawn, which decides the type of the scores.
enum class Draw {
    /// From 1 to 31: floats on a GPU.
    wide,
    /// The same with a penalty of 1, as in a default grid: 16 bits.
    grid,
    /// Rewards and penalties a thousand times as large: only int32 holds them.
    huge,
    /// As `grid`, but the first has no penalty: it never forgets its start, so seams need mending.
    lasting,
};

struct ScoreShape {
    std::size_t sets;
    RandomSeries templates;
    RandomSeries streams;
    Draw draw = Draw::wide;
    bool trace = false;
    bool table = false;
};

ScoreInput random_score_input(const ScoreShape& shape) {
    Random random(2012);
    ScoreInput input{.templates = random_series(random, shape.templates),
                     .streams = random_series(random, shape.streams),
                     .sets = random_parameters(random, shape.sets, 1, 31),
                     .trace = shape.trace};
    for (wlcss::Parameters& set : input.sets) {
        if (shape.draw == Draw::huge) {
            set = {1000 * set.reward, 1000 * set.penalty, set.accepted};
        } else if (shape.draw != Draw::wide) {
            set.penalty = 1;
        }
    }
    if (shape.draw == Draw::lasting) {
        input.sets.front() = {9, 0, 0};
    }
    if (shape.table) {
        input.options.table = random_table(random, shape.streams.levels);
    }
    return input;
}

std::string describe_scoring(const ScoreShape& shape) {
    const auto series = [](const RandomSeries& kind, const char* noun) {
        return concat(kind.count, noun, kind.shortest,
                      kind.longest == kind.shortest ? "" : concat(" to ", kind.longest));
    };
    const std::size_t channels = shape.streams.channels;
    return concat(shape.sets, " sets x ", series(shape.templates, " templates of "), " x ",
                  series(shape.streams, " streams of "),
                  channels > 1 ? concat(", ", channels, " channels") : "",
                  shape.draw == Draw::grid ? ", P = 1" : "", shape.table ? ", symbol table" : "",
                  shape.trace ? ", with trace" : "");
}

/// Checks the first, a middle and the last parameter set; under one set, as many templates.
void verify_score_slices(const ScoreInput& input, const Reader& out) {
    const bool by_set = input.sets.size() > 1;
    const std::size_t axis = by_set ? 0 : input.trace ? 1 : 2;
    for (std::size_t which = 0; which < 3; ++which) {
        const std::size_t index = which * (out.extent(axis) - 1) / 2;
        ScoreInput part = input;
        part.sets = {input.sets[by_set ? index : 0]};
        if (!by_set) {
            part.templates = wlcss::IntegerSeries(input.templates.channels());
            part.templates.add(input.templates[index]);
        }
        require_match(concat(by_set ? "set " : "template ", index),
                      out.slice(axis, index, index + 1).read_all(), part.expected());
    }
}

/// Checks the beginning, the middle and the end of one long stream. The reference runs in over as
/// many samples again, which is far more than it needs to forget where it began.
void verify_score_stretches(const ScoreInput& input, const Reader& out) {
    const std::span<const std::int32_t> stream = input.streams[0];
    const std::size_t length = std::min<std::size_t>(stream.size(), 25'000);
    for (std::size_t which = input.trace ? 0 : 2; which < 3; ++which) {
        const std::size_t first = which * (stream.size() - length) / 2;
        const std::size_t run_in = std::min(first, length);
        ScoreInput part{input.templates, {}, input.sets, input.options, input.trace};
        part.streams.add(stream.subspan(first - run_in, run_in + length));
        const HostArray expected = part.expected();
        require_match(concat("from sample ", first),
                      (input.trace ? out.slice(2, first, first + length) : out).read_all(),
                      input.trace ? expected.slice(2, run_in, run_in + length)
                                  : HostView(expected));
    }
}

void verify_scores(const ScoreInput& input, const Reader& out) {
    if (input.cells() < 2e7) {
        require_match("the scores", out.read_all(), input.expected());
    } else {
        (input.streams.size() == 1 ? verify_score_stretches : verify_score_slices)(input, out);
    }
}

template <class Series, class Out>
void score_or_trace(const Context& context, const ScoreInput& input, const Series& templates,
                    const Series& streams, const Out& out) {
    if (input.trace) {
        wlcss::trace_into(context, templates, streams, input.sets, out, input.options);
    } else {
        wlcss::score_into(context, templates, streams, input.sets, out, input.options);
    }
}

Trial score_trial(const Context& context, const ScoreShape& shape) {
    const auto input = std::make_shared<const ScoreInput>(random_score_input(shape));
    const wlcss::DeviceSeries templates(context, input->templates);
    const wlcss::DeviceSeries streams(context, input->streams);
    GuardedOutputs outputs(context);
    const Array out =
        outputs.add(DType::i32, (shape.trace ? wlcss::trace_shape
                                             : wlcss::score_shape)(templates, streams, shape.sets));
    const HostArray twin = outputs.host_twins()[0];
    return {.description = describe_scoring(shape),
            .run = [=] { score_or_trace(context, *input, templates, streams, out); },
            .reset = [=] { outputs.poison(); },
            .verify =
                [=] {
                    verify_scores(*input, out);
                    outputs.require_margins_intact();
                },
            .end_to_end =
                [=] { score_or_trace(context, *input, input->templates, input->streams, twin); },
            .verify_end_to_end = [=] { verify_scores(*input, twin); },
            .updates = input->cells(),
            .host_bytes_in = static_cast<double>(input->streams.values().size_bytes()),
            .host_bytes_out = static_cast<double>(out.bytes()),
            .input = input};
}

/// A quick run keeps every length but a long stream's, and takes fewer streams.
MakeTrial scoring_of(const ScoreShape& full, std::size_t quick_divisor = 1) {
    return [=](const Setting& setting) {
        ScoreShape shape = full;
        const std::size_t divisor = setting.quick ? quick_divisor : 1;
        if (shape.streams.count > 1) {
            shape.streams.count /= divisor;
        } else {
            const std::size_t row = 4 * shape.sets * shape.templates.count;
            shape.streams.shortest = shape.streams.longest =
                setting.fit(shape.streams.longest / divisor, row + 4, row);
        }
        return score_trial(setting.context, shape);
    };
}

std::vector<Variant> scorings_to_time() {
    const RandomSeries ten{10, 50};
    const RandomSeries many{700, 100};
    const RandomSeries long_one{1, 20'000'000};
    std::vector<Variant> variants{
        {"wlcss-train", scoring_of({1024, ten, many}, 25)},
        {"wlcss-grid", scoring_of({1024, ten, many, Draw::grid}, 25)},
        {"wlcss-small", scoring_of({32, ten, many}, 2)},
        {"wlcss-ragged", scoring_of({256, {50, 29, 361}, {200, 29, 361}}, 50)},
        {"wlcss-stream", scoring_of({1, ten, long_one, Draw::wide, true}, 40)}};
    const auto add = [&](const std::string& neighbour, const std::string& name,
                         const ScoreShape& shape) {
        variants.push_back({.name = neighbour + "-" + name,
                            .make = scoring_of(shape, shape.streams.count == 1 ? 40 : 25),
                            .neighbour = neighbour});
    };
    for (const std::size_t length : {5, 9, 17, 33, 64, 65, 129, 361, 1000}) {
        const std::size_t streams = std::min<std::size_t>(35'000 / length, 2800);
        add("wlcss-train", concat('t', length), {1024, {10, length}, {streams, 100}});
    }
    add("wlcss-train", "s31", {1024, ten, {2000, 31}});
    add("wlcss-train", "s1001", {1024, ten, {75, 1001}});
    add("wlcss-train", "1001sets", {1001, ten, many});
    add("wlcss-train", "1set", {1, {200, 50}, {25'000, 100}});
    add("wlcss-train", "int32", {1024, ten, many, Draw::huge});
    add("wlcss-train", "table", {1024, ten, many, Draw::wide, false, true});
    add("wlcss-train", "3channels", {1024, {10, 50, 50, 3}, {700, 100, 100, 3}});
    add("wlcss-grid", "1001sets", {1001, ten, many, Draw::grid});
    add("wlcss-grid", "32sets", {32, ten, many, Draw::grid});
    add("wlcss-grid", "ragged", {256, {50, 29, 361}, {200, 29, 361}, Draw::grid});
    add("wlcss-grid", "3channels", {1024, {10, 50, 50, 3}, {700, 100, 100, 3}, Draw::grid});
    for (const std::size_t length : {5, 17, 361, 1000}) {
        add("wlcss-stream", concat('t', length), {1, {10, length}, long_one, Draw::wide, true});
    }
    add("wlcss-stream", "odd", {1, ten, {1, 20'000'001}, Draw::wide, true});
    add("wlcss-stream", "score", {1, ten, long_one});
    return variants;
}

Case score_case() {
    return {
        .operation = "wlcss score",
        .to_test = {{"in 16 bits", scoring_of({31, {2, 1, 5}, {3, 1, 60}, Draw::grid})},
                    {"across sets", scoring_of({31, {2, 17, 19}, {3, 1, 60}})},
                    {"in int32, three channels",
                     scoring_of({1, {2, 2, 3, 3}, {19, 1, 27, 3}, Draw::huge})},
                    {"as traces in pieces, symbol table",
                     scoring_of(
                         {1, {2, 3, 4, 1, 64}, {1, 200, 200, 1, 64}, Draw::lasting, true, true})},
                    {"of more tasks than slots",
                     scoring_of({1024, {6, 2, 3}, {60, 1, 9}, Draw::grid}), true},
                    {"in several launches", scoring_of({16, {1, 2100}, {2, 2100, 2200}}), true}},
        .to_time = scorings_to_time(),
        .at_random = [](Random& random) {
            const ScoreShape shape{random.between(1, 70),
                                   {random.between(1, 4), 1, 40},
                                   {random.between(2, 30), 1, 90},
                                   random.between(0, 1) == 0 ? Draw::wide : Draw::lasting};
            return Variant{describe_scoring(shape), scoring_of(shape)};
        }};
}

} // namespace

double ScoreInput::cells() const {
    return static_cast<double>(sets.size() * templates.offset(templates.size())) *
           static_cast<double>(streams.offset(streams.size()));
}

HostArray ScoreInput::expected() const {
    return (trace ? wlcss_trace : wlcss_score)(templates, streams, sets, options.table);
}

std::vector<Case> wlcss_cases() {
    std::vector<Case> cases = gesture_cases();
    cases.insert(cases.begin(), score_case());
    return cases;
}

} // namespace powertrain::reference
