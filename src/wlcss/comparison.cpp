#include "wlcss/comparison.hpp"

#include <algorithm>
#include <limits>

#include "runtime/builtin_kernel.hpp"
#include "wlcss/series_blocks.hpp"

namespace powertrain::wlcss {
namespace {

Array upload_integers(const Context& context, const std::vector<std::int32_t>& values) {
    return context.upload(values, {values.size()});
}

} // namespace

Kernel fitness_kernel(const Context& context, std::string_view name) {
    return runtime::builtin_kernel(context, "wlcss/fitness.cl", name, {}, 64);
}

std::size_t batch_bytes(const Context& context) {
    const Device& device = context.device();
    return std::min({device.max_allocation, device.memory / 32, std::size_t{256} << 20U});
}

Comparison::Comparison(const Context& context, const Model& model, const ClassRun& run,
                       const Examples& examples)
    : context_(context), options_{model.table}, templates_(context, run.templates) {
    std::vector<std::int32_t> class_ends;
    std::vector<std::int32_t> lengths;
    for (std::size_t index = run.first; index < run.first + run.count; ++index) {
        const IntegerSeries& templates = model.classes[index].templates;
        for (std::size_t pattern = 0; pattern < templates.size(); ++pattern) {
            lengths.push_back(static_cast<std::int32_t>(templates.length(pattern)));
        }
        class_ends.push_back(static_cast<std::int32_t>(lengths.size()));
    }
    class_ends_ = upload_integers(context, class_ends);
    template_lengths_ = upload_integers(context, lengths);

    const auto left_out = [&](std::size_t index) {
        if (examples.labels.empty() || examples.own_templates[index] < 0) {
            return -1;
        }
        const std::size_t in_run = examples.labels[index] - run.first;
        return in_run >= run.count
                   ? -1
                   : (in_run == 0 ? 0 : class_ends[in_run - 1]) + examples.own_templates[index];
    };
    // Work is bounded as well as memory, so that progress shows and a job can be cancelled.
    const std::size_t words = batch_bytes(context) / 4;
    const std::size_t samples = (context.device().compute_units << 32U) / templates_.samples() + 1;
    const IntegerSeries& series = examples.series;
    for (const SeriesBlock& block :
         blocks_of(series, std::min(words / series.channels(), samples), words / lengths.size())) {
        std::vector<std::int32_t> about;
        for (std::size_t index = block.first; index < block.first + block.count; ++index) {
            about.insert(about.end(),
                         {static_cast<std::int32_t>(series.length(index)), left_out(index)});
        }
        blocks_.push_back({block.first,
                           {context, part_of(series, block.first, block.count)},
                           upload_integers(context, about)});
    }
    // Whole vectors of sets, where there is room for them.
    constexpr std::size_t vector = 32;
    const std::size_t fitting = words / series.size() / std::max(lengths.size(), 2 * run.count + 4);
    const std::size_t timely = std::max(samples / series.offset(series.size()), vector);
    batch_ = std::clamp<std::size_t>(fitting, 1, timely);
    batch_ -= batch_ > vector ? batch_ % vector : 0;
}

void Comparison::similarities_into(std::span<const Parameters> sets, const Array& out,
                                   const std::function<void(std::size_t)>& on_block) const {
    const Array device_sets =
        context_.upload(HostView(sets.data(), {DType::i32, {sets.size(), 3}}));
    for (const Block& block : blocks_) {
        const Array part = out.slice(1, block.first, block.first + block.series.size());
        const FitnessCounts counts{static_cast<std::uint32_t>(sets.size()),
                                   static_cast<std::uint32_t>(block.series.size()),
                                   static_cast<std::uint32_t>(templates_.size()),
                                   static_cast<std::uint32_t>(class_ends_.size())};
        fitness_kernel(context_, "best_of_classes")(
            part.size(), score(context_, templates_, block.series, sets, options_), device_sets,
            block.about_series, class_ends_, template_lengths_, counts, WithOffset{part},
            std::int64_t{part.stride(0)}, std::int64_t{part.stride(1)});
        if (on_block) {
            on_block(block.series.size());
        }
    }
}

HostArray class_similarities(const Context& context, const Model& model, const Examples& examples,
                             const Progress& progress) {
    const std::size_t count = examples.series.size();
    const std::size_t classes = model.classes.size();
    HostArray result(DType::f64, {count, classes});
    if (count == 0) {
        return result;
    }
    const Array fixed_point = context.empty(DType::i64, {1, count, classes});
    std::size_t done = 0;
    for (const ClassRun& run : class_runs(model)) {
        const auto report = [&](std::size_t more) {
            if (progress) {
                context.finish();
                progress(done += more * run.count, count * classes);
            }
        };
        Comparison(context, model, run, examples)
            .similarities_into({&run.parameters, 1},
                               fixed_point.slice(2, run.first, run.first + run.count), report);
    }
    const HostArray downloaded = fixed_point.download();
    const std::span<const std::int64_t> values = downloaded.values<std::int64_t>();
    std::transform(values.begin(), values.end(), result.values<double>().begin(), [](auto value) {
        return value == std::numeric_limits<std::int64_t>::min()
                   ? -std::numeric_limits<double>::infinity()
                   : static_cast<double>(value) * 0x1p-30;
    });
    return result;
}

} // namespace powertrain::wlcss
