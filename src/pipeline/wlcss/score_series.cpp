#include <powertrain/io/wlcss.hpp>

#include <algorithm>

#include "io/npy_stream.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "runtime/driver.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/series_blocks.hpp"

namespace powertrain::io {

ScoreSeriesReport score_series(const Context& context, const std::filesystem::path& templates_path,
                               const std::filesystem::path& streams_path,
                               const std::filesystem::path& output,
                               const ScoreSeriesOptions& options) {
    require(extension_of(output) == ".npy" || extension_of(output).empty(),
            "wlcss score: ", output.string(),
            ": the output is a NumPy file, so its name should end in .npy");
    require_not_an_input(output, {templates_path, streams_path});
    const wlcss::IntegerSeries templates = read_integer_series(templates_path, options.series);
    const wlcss::IntegerSeries streams = read_integer_series(streams_path, options.series);
    const std::span<const wlcss::Parameters> sets = options.sets;
    wlcss::checked_bound(wlcss::summary_of(templates), wlcss::summary_of(streams), sets,
                         options.score.table);

    const std::size_t across = options.trace ? streams.offset(streams.size()) : streams.size();
    const Shape shape = options.trace ? Shape{sets.size(), templates.size(), across}
                                      : Shape{sets.size(), across, templates.size()};
    NpyWriter writer(output, DType::i32, shape);
    const runtime::MemoryBudget budget = runtime::memory_budget(context, options.memory);
    const std::size_t room =
        std::max<std::size_t>(std::min(budget.total / 2, budget.largest) / 4, 1);

    // A trace of one long stream may not fit for all templates at once.
    const std::size_t least = options.trace ? wlcss::summary_of(streams).longest : 1;
    const std::size_t template_step = std::clamp<std::size_t>(room / least, 1, templates.size());
    std::size_t done = 0;
    for (std::size_t pattern = 0; pattern < templates.size(); pattern += template_step) {
        const std::size_t patterns = std::min(template_step, templates.size() - pattern);
        const wlcss::DeviceSeries some_templates(context, part_of(templates, pattern, patterns));
        for (const wlcss::SeriesBlock& block :
             wlcss::blocks_of(streams,
                              options.trace ? std::min(room / patterns, room / streams.channels())
                                            : room / streams.channels(),
                              room / patterns)) {
            const wlcss::DeviceSeries some_streams(context,
                                                   part_of(streams, block.first, block.count));
            const std::size_t per_set =
                patterns * (options.trace ? some_streams.samples() : some_streams.size());
            const std::size_t set_step = std::max<std::size_t>(room / per_set, 1);
            for (std::size_t set = 0; set < sets.size(); set += set_step) {
                const auto some_sets = sets.subspan(set, std::min(set_step, sets.size() - set));
                const Array result = (options.trace ? wlcss::trace : wlcss::score)(
                    context, some_templates, some_streams, some_sets, options.score);
                writer.write(options.trace ? Shape{set, pattern, streams.offset(block.first)}
                                           : Shape{set, block.first, pattern},
                             result.download());
                done += result.size();
                if (options.progress) {
                    options.progress(done, shape.size());
                }
            }
        }
    }
    writer.commit();
    return {shape};
}

} // namespace powertrain::io
