#include <cstdio>

#include <powertrain/io/wlcss.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/text_options.hpp"
#include "cli/wlcss/options.hpp"
#include "cli/wlcss/reports.hpp"
#include "support/os/signals.hpp"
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
    add_encoding_option(command, options.series.encoding);
    add_table_option(command, options.score.table, options.series);
    command.value("--channels", "N", options.series.channels, "The values in a sample");
    add_separator_option(command, options.series.separator);
    command.memory(options.memory);
    command.on_run([given, &options] {
        options.sets = io::read_parameters(given->parameters, options.series);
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
    command.path("DATA", given->data,
                 "A labelled recording, or cut examples: CSV, .ts, ARFF or .npy");
    command.output("MODEL", given->model, "The JSON file to write");
    add_truth_options(command, given->options.truth, given->options.truth_unit,
                      "The recording's gestures, as CSV of start,end,label");
    command.choice("--features", train.features,
                   {{"frames", wlcss::Features::frames}, {"raw", wlcss::Features::raw}},
                   "Match frames of means and changes, or only the samples themselves");
    command.value("--step", "K", train.step, "The samples in a frame")
        .shown_default("a 32nd of an example");
    command.choice("--templates", train.templates,
                   {{"all", wlcss::Templates::all}, {"one", wlcss::Templates::one}},
                   "Keep every example, or each class's most typical");
    command
        .parsed(
            "--grid", "N|R,P,E",
            [&train](const std::string& text) { train.grid = parse_grid(text); },
            "Classify by samples, trying N values of each parameter; or for each a count or "
            "FIRST:LAST[:STEP]")
        .shown_default("sized to take seconds");
    command
        .parsed(
            "--frame-grid", "N|R,P,E",
            [&train](const std::string& text) { train.frame_grid = parse_grid(text); },
            "The same for frames, and so for spotting")
        .shown_default("8 sets");
    command.flag("--per-class", train.per_class, "Give each class its own parameters");
    command.value("--levels", "N", train.levels, "Quantise to so many levels").shown_default("64");
    command.value("--channels", "N", given->options.dataset.series.channels,
                  "The values in a sample, where a line is a whole series");
    add_dataset_options(command, given->options.dataset);
    add_table_option(command, train.table, given->options.dataset.series);
    command.footer("Example: powertrain wlcss train recording.csv model.json");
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

/// Ctrl-C ends a recording that comes from a pipe, whose hits are then written.
io::SpotGesturesReport spot_until_ended(const std::filesystem::path& model,
                                        const std::filesystem::path& recording,
                                        const std::filesystem::path& output,
                                        io::SpotGesturesOptions options) {
    const Context context;
    std::optional<os::EndingsHeld> held;
    options.progress = [&held, bar = options.progress](std::size_t done, std::size_t total) {
        if (total != 0 && bar) {
            bar(done, total);
        }
        require(!held || !held->pending(), "interrupted");
    };
    if (std::error_code absent;
        !std::filesystem::is_regular_file(recording == "-" ? "/dev/stdin" : recording, absent)) {
        held.emplace();
    }
    return io::spot_gestures(context, model, recording, output, options);
}

void add_wlcss_spot(Command command) {
    struct Arguments {
        std::filesystem::path model, recording, output;
        bool json = false;
        io::SpotGesturesOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    io::SpotGesturesOptions& options = given->options;
    command.path("MODEL", given->model, "From wlcss train");
    command.path("STREAM", given->recording,
                 "One sample a line (CSV), .npy, or - for standard input");
    command.output("OUT", given->output, "CSV of start,end,label,score; - prints each hit at once");
    command.output("--plot", options.plot, "Draw the signal, the traces and the hits as SVG");
    add_truth_options(
        command, options.truth, options.truth_unit,
        "Measure against this CSV of start,end,label, not the recording's own labels");
    command.flag("--json", given->json, "Print the results as one JSON object");
    command.value("--window", "N", options.spot.window, "A hit is the maximum within N samples")
        .shown_default("the template's length");
    command
        .value("--threshold", "X", options.spot.threshold,
               "The least gain of a hit; below 1, a share of a perfect score")
        .shown_default("the model's");
    add_recording_options(command, options);
    add_separator_option(command, options.separator);
    add_encoding_option(command, options.encoding);
    command.footer("Example: read-sensor | powertrain wlcss spot model.json - -");
    command.on_run([given, &options] {
        require(!given->json || given->output != "-",
                "--json and the output - both need standard output");
        if (given->output != "-") {
            options.progress = progress_bar("spotting");
        }
        if (given->recording == "-" && given->output != "-" && !given->json) {
            // The file appears only at the end, which for a live signal may be far off.
            options.on_hit = [](const wlcss::Hit& hit, const std::string& label) {
                print_summary(concat(label, " from ", hit.start, " to ", hit.end, '\n'));
            };
        }
        const io::SpotGesturesReport report =
            spot_until_ended(given->model, given->recording, given->output, options);
        print_summary(given->json ? io::to_json(report) : describe(report), given->output);
    });
}

void add_wlcss_export(Command command) {
    struct Arguments {
        std::filesystem::path model, header;
        io::ExportModelOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    command.path("MODEL", given->model, "From wlcss train");
    command.output("HEADER", given->header, "The C99 header to write");
    command.value("--prefix", "NAME", given->options.prefix, "Begins every name in it")
        .shown_default("the file's name");
    command.footer("Example: powertrain wlcss export model.json gestures.h");
    command.on_run([given] {
        print_summary(
            describe(io::export_model(given->header, io::read_model(given->model), given->options)),
            given->header);
    });
}

} // namespace

void add_wlcss_commands(Command root) {
    Command wlcss = root.subcommand("wlcss", "Recognise gestures by template matching");
    add_wlcss_train(
        wlcss.subcommand("train", "Make a model from a labelled recording or examples"));
    add_wlcss_classify(wlcss.subcommand("classify", "Label series, and measure a model"));
    add_wlcss_spot(wlcss.subcommand("spot", "Find gestures in a continuous recording"));
    add_wlcss_export(wlcss.subcommand("export", "Write a model as C for a microcontroller"));
    add_wlcss_score(wlcss.subcommand("score", "Score integer templates against streams"));
}

} // namespace powertrain::cli
