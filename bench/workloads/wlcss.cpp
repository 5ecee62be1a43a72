#include <algorithm>
#include <memory>

#include <powertrain/wlcss/score.hpp>

#include "cuda/wlcss.hpp"
#include "reference/compare.hpp"
#include "reference/wlcss.hpp"
#include "support/features.hpp"
#include "support/text.hpp"
#include "wlcss/series_blocks.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

using reference::RandomSeries;

struct WlcssShape {
    std::size_t sets;
    RandomSeries templates;
    RandomSeries streams;
    bool trace = false;
    bool table = false;
    /// Parameters are 1 to 31 times this.
    std::int32_t scale = 1;
};

struct WlcssInputs {
    wlcss::IntegerSeries templates;
    wlcss::IntegerSeries streams;
    std::vector<wlcss::Parameters> sets;
    wlcss::ScoreOptions options;
    bool trace = false;

    [[nodiscard]] double cells() const {
        return static_cast<double>(sets.size() * templates.offset(templates.size())) *
               static_cast<double>(streams.offset(streams.size()));
    }

    [[nodiscard]] HostArray expected() const {
        return (trace ? reference::wlcss_trace : reference::wlcss_score)(templates, streams, sets,
                                                                         options.table);
    }
};

WlcssInputs random_inputs(const WlcssShape& shape) {
    reference::Random random(2012);
    WlcssInputs inputs{random_series(random, shape.templates),
                       random_series(random, shape.streams),
                       random_parameters(random, shape.sets, 1, 31),
                       {},
                       shape.trace};
    for (wlcss::Parameters& set : inputs.sets) {
        set.reward *= shape.scale;
        set.penalty *= shape.scale;
    }
    if (shape.table) {
        inputs.options.table = random_table(random, shape.streams.levels);
    }
    return inputs;
}

std::string describe(const WlcssShape& shape) {
    const auto series = [](const RandomSeries& kind, const char* noun) {
        return concat(kind.count, noun, kind.shortest,
                      kind.longest == kind.shortest ? "" : concat(" to ", kind.longest));
    };
    return concat(shape.sets, " sets x ", series(shape.templates, " templates of "), " x ",
                  series(shape.streams, " streams of "),
                  shape.streams.channels > 1 ? concat(", ", shape.streams.channels, " channels")
                                             : "",
                  shape.table ? ", symbol table" : "", shape.trace ? ", with trace" : "");
}

/// Checks the first, a middle and the last parameter set; under one set, as many templates.
void verify_slices(const WlcssInputs& inputs, const Array& out) {
    const bool by_set = inputs.sets.size() > 1;
    const std::size_t axis = by_set ? 0 : 2;
    for (std::size_t which = 0; which < 3; ++which) {
        const std::size_t index = which * (out.extent(axis) - 1) / 2;
        WlcssInputs part = inputs;
        part.sets = {inputs.sets[by_set ? index : 0]};
        part.templates = by_set ? inputs.templates : part_of(inputs.templates, index, 1);
        reference::require_match(concat(by_set ? "set " : "template ", index),
                                 out.slice(axis, index, index + 1).download(), part.expected());
    }
}

/// Checks the beginning, the middle and the end of one long stream. The reference runs in over as
/// many samples again, which is far more than it needs to forget where it began.
void verify_stretches(const WlcssInputs& inputs, const Array& out) {
    const std::span<const std::int32_t> stream = inputs.streams[0];
    const std::size_t length = std::min<std::size_t>(stream.size(), 25'000);
    for (std::size_t which = inputs.trace ? 0 : 2; which < 3; ++which) {
        const std::size_t first = which * (stream.size() - length) / 2;
        const std::size_t run_in = std::min(first, length);
        WlcssInputs part{inputs.templates, {}, inputs.sets, inputs.options, inputs.trace};
        part.streams.add(stream.subspan(first - run_in, run_in + length));
        const HostArray expected = part.expected();
        reference::require_match(
            concat("from sample ", first),
            (inputs.trace ? out.slice(2, first, first + length) : out).download(),
            inputs.trace ? expected.slice(2, run_in, run_in + length) : HostView(expected));
    }
}

/// The first `samples` of the streams, since some baselines would take minutes on a long one.
/// Their time grows in step with the length, and is scaled up.
WlcssInputs shortened(const WlcssInputs& inputs, std::size_t samples) {
    WlcssInputs part = inputs;
    part.streams = wlcss::IntegerSeries(inputs.streams.channels());
    for (std::size_t index = 0; index < inputs.streams.size(); ++index) {
        const auto stream = inputs.streams[index];
        part.streams.add(stream.first(std::min(stream.size(), samples * part.streams.channels())));
    }
    return part;
}

Baseline original(const std::shared_ptr<const WlcssInputs>& inputs, const char* name,
                  cuda::WlcssOriginal::Column column) {
    return {name, [inputs, column]() -> std::function<double()> {
                if constexpr (features::cuda) {
                    const WlcssInputs part = shortened(*inputs, 200'000);
                    const auto kernel = std::make_shared<cuda::WlcssOriginal>(
                        cuda::flatten(part.templates), cuda::flatten(part.streams),
                        cuda::flatten_sets(part.sets), column);
                    return [kernel, scale = inputs->cells() / part.cells()] {
                        return kernel->run() * scale;
                    };
                } else {
                    throw Error("this build has no CUDA");
                }
            }};
}

/// The scalar reference on all cores, on as many of the sets as take it a fraction of a second.
Baseline scalar(const std::shared_ptr<const WlcssInputs>& inputs) {
    return {"reference", [inputs]() -> std::function<double()> {
                WlcssInputs part = shortened(*inputs, 200'000);
                const double affordable =
                    1e8 / part.cells() * static_cast<double>(part.sets.size());
                part.sets.resize(std::clamp<std::size_t>(static_cast<std::size_t>(affordable), 1,
                                                         part.sets.size()));
                return [part, scale = inputs->cells() / part.cells()] {
                    return scale * host_milliseconds([&] { static_cast<void>(part.expected()); });
                };
            }};
}

Job wlcss_job(const Setting& setting, const WlcssShape& shape, bool with_baselines) {
    const Context context = setting.context;
    const auto inputs = std::make_shared<const WlcssInputs>(random_inputs(shape));
    const wlcss::DeviceSeries templates(context, inputs->templates);
    const wlcss::DeviceSeries streams(context, inputs->streams);
    const auto allocating = shape.trace ? wlcss::trace : wlcss::score;
    const auto into = shape.trace ? wlcss::trace_into : wlcss::score_into;
    const auto shape_of = shape.trace ? wlcss::trace_shape : wlcss::score_shape;
    const Array out = context.empty(DType::i32, shape_of(templates, streams, inputs->sets.size()));

    Job job;
    job.description = describe(shape);
    job.updates = inputs->cells();
    job.run = [=] { into(context, templates, streams, inputs->sets, out, inputs->options); };
    job.reset = [=] { fill(context, out, -0x7eadbeef); };
    job.verify = [=] {
        (inputs->streams.size() == 1 ? verify_stretches : verify_slices)(*inputs, out);
    };
    job.end_to_end = [=] {
        static_cast<void>(allocating(context, {context, inputs->templates},
                                     {context, inputs->streams}, inputs->sets, inputs->options)
                              .download());
    };
    if (with_baselines) {
        job.baselines.push_back(scalar(inputs));
    }
    if (with_baselines && setting.cuda) {
        using Column = cuda::WlcssOriginal::Column;
        job.baselines.push_back(original(inputs, "original", Column::heap));
        job.baselines.push_back(original(inputs, "original-fair", Column::thread_local_array));
    }
    return job;
}

/// `--quick` keeps every length but a long stream's, and takes fewer streams.
WlcssShape sized_for(const Setting& setting, WlcssShape shape, std::size_t quick_divisor) {
    if (shape.streams.count > 1) {
        shape.streams.count /= setting.quick ? quick_divisor : 1;
        return shape;
    }
    const std::size_t row = 4 * shape.sets * shape.templates.count;
    const std::size_t wanted = shape.streams.longest / (setting.quick ? quick_divisor : 1);
    shape.streams.shortest = shape.streams.longest = setting.fit(wanted, row + 4, row);
    return shape;
}

Workload wlcss_workload(const std::string& name, const WlcssShape& shape, std::size_t quick_divisor,
                        const std::string& neighbour = {}) {
    const auto make = [=](const Setting& setting) {
        return wlcss_job(setting, sized_for(setting, shape, quick_divisor), neighbour.empty());
    };
    return {.name = name, .make = make, .neighbour = neighbour};
}

std::vector<Workload> wlcss_sweep() {
    std::vector<Workload> sweep;
    const auto add = [&](const std::string& variant, const std::string& neighbour,
                         const WlcssShape& shape, std::size_t quick_divisor) {
        sweep.push_back(wlcss_workload(neighbour + "-" + variant, shape, quick_divisor, neighbour));
    };
    for (const std::size_t length : {5, 9, 17, 33, 64, 65, 129, 361, 1000}) {
        const std::size_t streams = std::min<std::size_t>(35'000 / length, 2800);
        add(concat('t', length), "wlcss-train", {1024, {10, length}, {streams, 100}}, 25);
    }
    add("s31", "wlcss-train", {1024, {10, 50}, {2000, 31}}, 25);
    add("s1001", "wlcss-train", {1024, {10, 50}, {75, 1001}}, 25);
    add("1001sets", "wlcss-train", {1001, {10, 50}, {700, 100}}, 25);
    add("1set", "wlcss-train", {1, {200, 50}, {25'000, 100}}, 25);
    add("int32", "wlcss-train", {1024, {10, 50}, {700, 100}, false, false, 1000}, 25);
    add("table", "wlcss-train", {1024, {10, 50}, {700, 100}, false, true}, 25);
    add("3channels", "wlcss-train", {1024, {10, 50, 50, 3}, {700, 100, 100, 3}}, 25);
    for (const std::size_t length : {5, 17, 361, 1000}) {
        add(concat('t', length), "wlcss-stream", {1, {10, length}, {1, 20'000'000}, true}, 40);
    }
    add("odd", "wlcss-stream", {1, {10, 50}, {1, 20'000'001}, true}, 40);
    add("score", "wlcss-stream", {1, {10, 50}, {1, 20'000'000}}, 40);
    return sweep;
}

} // namespace

std::vector<Workload> wlcss_workloads() {
    std::vector<Workload> workloads;
    const auto add = [&](const char* name, const WlcssShape& shape, std::size_t quick_divisor,
                         double giga_updates) {
        workloads.push_back(wlcss_workload(name, shape, quick_divisor));
        workloads.back().gpu_target = {Target::Unit::giga_updates, giga_updates};
    };
    add("wlcss-train", {1024, {10, 50}, {700, 100}}, 25, 4000);
    workloads.back().cpu_target = {Target::Unit::times_baseline, 8, "reference"};
    add("wlcss-small", {32, {10, 50}, {700, 100}}, 2, 2500);
    add("wlcss-ragged", {256, {50, 29, 361}, {200, 29, 361}}, 50, 2000);
    add("wlcss-stream", {1, {10, 50}, {1, 20'000'000}, true}, 40, 1000);
    const std::vector<Workload> sweep = wlcss_sweep();
    workloads.insert(workloads.end(), sweep.begin(), sweep.end());
    return workloads;
}

} // namespace powertrain::bench
