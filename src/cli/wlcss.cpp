#include <cstdio>

#include <powertrain/io/wlcss.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/wlcss/options.hpp"
#include "cli/wlcss/reports.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

/// On standard error if the results themselves go to standard output.
void print_summary(const std::string& text, const std::filesystem::path& results = {}) {
    std::FILE* stream = results == "-" ? stderr : stdout;
    require(std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0,
            "cannot write to standard output");
}

void add_wlcss_score(Command command) {
    struct Arguments {
        std::filesystem::path templates, streams, output, parameters;
        io::ScoreSeriesOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    io::ScoreSeriesOptions& options = given->options;
    command.path("TEMPLATES", given->templates, "One series a line (CSV), or .npy or .ts");
    command.path("STREAMS", given->streams, "The same");
    command.output("OUT", given->output, "An int32 .npy: [set][stream][template]");
    command.path("--params", given->parameters, "One set R,P,E a line").required();
    command.flag("--trace", options.trace,
                 "Write [set][template][sample], the streams' traces end to end");
    add_table_option(command, options.score.table);
    command.value("--channels", "N", options.series.channels, "The values in a sample");
    add_separator_option(command, options.series.separator);
    command.memory(options.memory);
    command.on_run([given, &options] {
        options.sets = io::read_parameters(given->parameters);
        options.progress = progress_bar("scoring");
        io::score_series(Context(), given->templates, given->streams, given->output, options);
    });
}

void add_wlcss_train(Command command) {
    struct Arguments {
        std::filesystem::path data, model;
        io::TrainGesturesOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    wlcss::TrainOptions& train = given->options.train;
    command.path("DATA", given->data, "Labelled examples: .ts, .tsv, .csv or .npy");
    command.output("MODEL", given->model, "The JSON file to write");
    command.choice("--templates", train.templates,
                   {{"all", wlcss::Templates::all}, {"one", wlcss::Templates::one}},
                   "Keep every example, or each class's most typical");
    command
        .parsed(
            "--grid", "N|R,P,E",
            [&train](const std::string& text) { train.grid = parse_grid(text); },
            "N values of each parameter; or for each a count or FIRST:LAST[:STEP]")
        .shown_default("sized to take seconds");
    command.flag("--per-class", train.per_class, "Give each class its own parameters");
    command.value("--levels", "N", train.levels, "Quantise to so many levels").shown_default("64");
    add_table_option(command, train.table);
    command.value("--channels", "N", given->options.dataset.series.channels,
                  "The values in a sample, where a line is a whole series");
    add_dataset_options(command, given->options.dataset);
    command.footer("Example: powertrain wlcss train GunPoint_TRAIN.ts model.json");
    command.on_run([given, &train] {
        train.progress = progress_bar("searching");
        print_summary(
            describe(io::train_gestures(Context(), given->data, given->model, given->options)));
    });
}

void add_wlcss_classify(Command command) {
    struct Arguments {
        std::filesystem::path model, data, output;
        bool json = false;
        io::ClassifyGesturesOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    command.path("MODEL", given->model, "From wlcss train");
    command.path("DATA", given->data, "Series, with or without labels");
    command.output("--out", given->output, "Write label,similarity for each series as CSV");
    command.flag("--json", given->json, "Print the results as one JSON object");
    command.flag("--reject", given->options.classify.reject,
                 "Give no label to a series below its class's threshold");
    add_dataset_options(command, given->options.dataset);
    command.on_run([given] {
        require(!given->json || given->output != "-",
                "--json and --out - both need standard output");
        given->options.classify.progress = progress_bar("classifying");
        const io::ClassifyGesturesReport report = io::classify_gestures(
            Context(), given->model, given->data, given->output, given->options);
        if (given->json) {
            print_summary(io::to_json(report));
        } else if (report.evaluation || !given->output.empty()) {
            print_summary(describe(report), given->output);
        } else {
            print_summary(io::to_csv(report));
        }
    });
}

void add_wlcss_spot(Command command) {
    struct Arguments {
        std::filesystem::path model, recording, output;
        io::SpotGesturesOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    io::SpotGesturesOptions& options = given->options;
    command.path("MODEL", given->model, "From wlcss train");
    command.path("STREAM", given->recording,
                 "One sample a line (CSV), .npy, or - for standard input");
    command.output("OUT", given->output, "CSV of start,end,label,score; - prints each hit at once");
    command.output("--plot", options.plot, "Draw the signal, the traces and the hits as SVG");
    command.path("--truth", options.truth,
                 "Report precision and recall against this CSV of start,end,label");
    command.value("--window", "N", options.spot.window, "A hit is the maximum within N samples")
        .shown_default("the template's length");
    command
        .value("--threshold", "X", options.spot.threshold,
               "The least share of a perfect score, at most 1")
        .shown_default("the model's");
    command.value("--columns", "A,B,..", options.columns,
                  "The columns that are the channels, by name or by number from 1");
    add_separator_option(command, options.separator);
    command.footer("Example: read-sensor | powertrain wlcss spot model.json - -");
    command.on_run([given, &options] {
        if (given->output != "-") {
            options.progress = progress_bar("spotting");
        }
        if (given->recording == "-" && given->output != "-") {
            // The file appears only at the end, which for a live signal may be far off.
            options.on_hit = [](const wlcss::Hit& hit, const std::string& label) {
                print_summary(concat(label, " from ", hit.start, " to ", hit.end, '\n'));
            };
        }
        print_summary(describe(io::spot_gestures(Context(), given->model, given->recording,
                                                 given->output, options)),
                      given->output);
    });
}

} // namespace

void add_wlcss_commands(Command root) {
    Command wlcss = root.subcommand("wlcss", "Recognise gestures by template matching");
    add_wlcss_train(wlcss.subcommand("train", "Make a model from labelled examples"));
    add_wlcss_classify(wlcss.subcommand("classify", "Label series, and measure a model"));
    add_wlcss_spot(wlcss.subcommand("spot", "Find gestures in a continuous recording"));
    add_wlcss_score(wlcss.subcommand("score", "Score integer templates against streams"));
}

} // namespace powertrain::cli
