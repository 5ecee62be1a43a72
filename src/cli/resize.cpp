#include <algorithm>
#include <cstdio>
#include <memory>

#include <powertrain/io/resize.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/resize_options.hpp"
#include "cli/text_options.hpp"
#include "support/escape.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

struct ResizeArguments {
    /// The inputs, then the output.
    std::vector<std::filesystem::path> files;
    std::filesystem::path placements;
    io::ResizeFileOptions job;
    std::function<void()> complete_options;
};

constexpr std::string_view placements_header =
    "index,file,width,height,scale_x,scale_y,left,top,inner_width,inner_height\n";

std::string other_than_placements(const std::filesystem::path& existing) {
    const InputFile file(existing);
    std::string start(std::min<std::size_t>(file.size(), placements_header.size()), '\0');
    file.read_at(0, start.data(), start.size());
    return start == placements_header ? "" : "is not a table of placements";
}

std::string placements_csv(const io::ResizeReport& report) {
    std::string table(placements_header);
    for (std::size_t index = 0; index < report.placements.size(); ++index) {
        const Placement& place = report.placements[index];
        table += concat(index, ',', csv_cell(report.inputs[index].string()), ',',
                        place.source.width, ',', place.source.height, ',', place.scale_x, ',',
                        place.scale_y, ',', place.left, ',', place.top, ',', place.inner.width, ',',
                        place.inner.height, '\n');
    }
    return table;
}

void run_resize(ResizeArguments& arguments) {
    const ResizeOptions& options = arguments.job.resize;
    require(arguments.files.size() >= 2, "resize needs an input and an output: resize IN OUT");
    arguments.complete_options();

    // Opened first, so that a path that cannot be written stops the job before it starts.
    std::optional<OutputFile> table;
    if (!arguments.placements.empty()) {
        require(arguments.job.boxes.empty() && arguments.job.warps.empty(),
                "--placements is for whole pictures, not for --boxes or --warps");
        require(weakly_canonical(absolute(arguments.placements)) !=
                    weakly_canonical(absolute(arguments.files.back())),
                "--placements needs a file of its own");
        table.emplace(arguments.placements, other_than_placements);
    }
    const Context context;
    arguments.job.progress = progress_bar("resize");
    const std::span inputs(arguments.files.data(), arguments.files.size() - 1);
    const io::ResizeReport report =
        inputs.size() == 1
            ? io::resize_file(context, inputs[0], arguments.files.back(), arguments.job)
            : io::resize_files(context, inputs, arguments.files.back(), arguments.job);
    arguments.job.progress = {};
    if (table) {
        table->write(placements_csv(report));
        table->commit();
    } else if (!report.placements.empty() &&
               (options.letterbox ||
                (report.shape.rank() > 1 && report.inputs.size() + report.skipped.size() > 1))) {
        std::fputs(placements_csv(report).c_str(), stdout);
    }
}

} // namespace

void add_resize_commands(Command root) {
    const auto arguments = std::make_shared<ResizeArguments>();
    Command command = root.subcommand(
        "resize", "Resize, letterbox and normalise pictures: resize IN OUT --size WxH");
    command
        .parsed(
            "FILES", "",
            [&files = arguments->files](const std::string& path) { files.emplace_back(path); },
            "IN OUT. IN is a picture, raster or .npy array, a folder, a .txt list or several "
            "pictures. OUT is .npy or a folder, or for one picture .png, .jpg, .webp or .tif")
        .repeated();
    io::ResizeFileOptions& job = arguments->job;
    arguments->complete_options = add_resize_options(command, job.resize, job.rgb8);
    command.path("--boxes", job.boxes,
                 "Resize what the rows of this CSV file cut out: frame,left,top,right,bottom");
    command.path("--warps", job.warps,
                 "Warp one picture by each (2, 3) or (3, 3) map in this .npy file");
    command.choice("--border", job.border, {{"fill", Border::fill}, {"repeat", Border::repeat}},
                   "What a warp finds outside the picture: 0, or its edge");
    command.flag("--skip-bad", job.skip_bad,
                 "Leave out the files that cannot be used, and name them");
    command
        .value("--format", "NAME", job.format,
               "Of the files in an output folder: png, jpg, webp, bmp, tif or npy")
        .shown_default("each picture's own");
    add_encoding_option(command, job.encoding);
    command.output(
        "--placements", arguments->placements,
        "Write each picture's scale and padding to this .csv file instead of printing them");
    command.memory(arguments->job.memory);
    command.footer("Examples:\n"
                   "  powertrain resize photo.jpg small.png --size 320x240 --antialias\n"
                   "  powertrain resize photos/ small/ --shortest 256 --antialias\n"
                   "  powertrain resize photos/ batch.npy --size 640x640 --preset yolo");
    command.on_run([arguments] { run_resize(*arguments); });
}

} // namespace powertrain::cli
