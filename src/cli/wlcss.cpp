#include <powertrain/io/wlcss.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"

namespace powertrain::cli {
namespace {

void add_wlcss_score(Command parent) {
    struct Arguments {
        std::filesystem::path templates, streams, output, parameters, table;
        io::ScoreSeriesOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    Command command = parent.subcommand("score", "Score integer templates against streams");
    command.path("TEMPLATES", given->templates, "One series a line (CSV), or .npy or .ts");
    command.path("STREAMS", given->streams, "The same");
    command.path("OUT", given->output, "An int32 .npy: [set][stream][template]");
    command.value("--params", "FILE", given->parameters, "One R,P,E a line").required();
    command.flag("--trace", given->options.trace,
                 "Write [set][template][sample], the streams' traces end to end");
    command.value("--table", "FILE", given->table, "Distances between symbols, a square table");
    command.value("--channels", "N", given->options.series.channels, "Values in a sample");
    command.memory(given->options.memory);
    command.on_run([given] {
        io::ScoreSeriesOptions& options = given->options;
        options.sets = io::read_parameters(given->parameters);
        if (!given->table.empty()) {
            options.score.table = io::read_distance_table(given->table);
        }
        options.progress = progress_bar("scoring");
        io::score_series(Context(), given->templates, given->streams, given->output, options);
    });
}

} // namespace

void add_wlcss_commands(Command root) {
    add_wlcss_score(root.subcommand("wlcss", "Recognise gestures by template matching"));
}

} // namespace powertrain::cli
