#include <cstdio>
#include <memory>

#include <powertrain/io/resize.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "imaging/resize_geometry.hpp"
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
    bool no_upscale = false;
    bool pad_given = false;
};

Size parse_resize_size(const std::string& text) {
    const std::string lower = lower_case(text);
    const std::vector<std::string_view> sides = split(lower, 'x');
    const long long width = sides.empty() ? 0 : parse_integer(sides.front()).value_or(0);
    const long long height = sides.empty() ? 0 : parse_integer(sides.back()).value_or(0);
    require(sides.size() <= 2 && width >= 1 && height >= 1,
            "expected a width and a height of at least 1, such as 640x480, got '", text, '\'');
    return {static_cast<std::size_t>(width), static_cast<std::size_t>(height)};
}

Command::Parser per_channel_parser(PerChannel& target) {
    return [&target](const std::string& text) {
        std::vector<float> values;
        parse_into(text, values);
        target = PerChannel(values);
    };
}

std::string placements_csv(const io::ResizeReport& report) {
    std::string table =
        "index,file,width,height,scale_x,scale_y,left,top,inner_width,inner_height\n";
    for (std::size_t index = 0; index < report.inputs.size(); ++index) {
        const Placement& place = report.placements[index];
        table += concat(index, ',', csv_cell(report.inputs[index].string()), ',',
                        place.source.width, ',', place.source.height, ',', place.scale_x, ',',
                        place.scale_y, ',', place.left, ',', place.top, ',', place.inner.width, ',',
                        place.inner.height, '\n');
    }
    return table;
}

void run_resize(ResizeArguments& arguments) {
    ResizeOptions& options = arguments.job.resize;
    require(arguments.files.size() >= 2, "resize needs an input and an output: resize IN OUT");
    require(options.letterbox ||
                !(arguments.no_upscale || arguments.pad_given || options.stride > 0),
            "--pad, --stride and --no-upscale need --letterbox");
    options.upscale = !arguments.no_upscale;
    imaging::check_resize_options(options);

    // Opened first, so that a path that cannot be written stops the job before it starts.
    std::optional<OutputFile> table;
    if (!arguments.placements.empty()) {
        require(extension_of(arguments.placements) == ".csv", "--placements needs a .csv file");
        table.emplace(arguments.placements);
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
    } else if (options.letterbox || report.inputs.size() > 1) {
        std::fputs(placements_csv(report).c_str(), stdout);
    }
}

void add_geometry_options(Command command, ResizeArguments& arguments) {
    ResizeOptions& options = arguments.job.resize;
    // The preset is parsed first, so that every other option overrides it.
    command.parsed(
        "--preset", "yolo",
        [&options](const std::string& name) {
            require(lower_case(name) == "yolo", "expected yolo, got '", name, '\'');
            options = yolo_preset({});
        },
        "Short for --letterbox --pad 114 --rounding opencv --layout chw --scale 1/255");
    command
        .parsed(
            "--size", "WxH",
            [&options](const std::string& text) { options.size = parse_resize_size(text); },
            "The output's width and height; one number makes a square")
        .required();
    command.choice("--interp", options.interpolation,
                   {{"linear", Interpolation::linear},
                    {"nearest", Interpolation::nearest},
                    {"area", Interpolation::area}},
                   "How to resample");
    command.flag("--antialias", options.antialias,
                 "Widen the linear filter when shrinking, as torch's antialias=True");
    command.choice("--rounding", options.rounding,
                   {{"float", ResizeRounding::floating}, {"opencv", ResizeRounding::opencv}},
                   "opencv resamples u8 exactly as cv::resize does");
    command.flag("--letterbox", options.letterbox, "Keep the aspect ratio and pad");
    command
        .parsed(
            "--pad", "V",
            [&arguments](const std::string& text) {
                parse_into(text, arguments.job.resize.pad);
                arguments.pad_given = true;
            },
            "The letterbox's padding, in the input's units")
        .shown_default("114");
    command.parsed(
        "--stride", "N",
        [&options](const std::string& text) {
            parse_into(text, options.stride);
            require(options.stride >= 1, "expected at least 1");
        },
        "Cut the padding to its remainder by N, so the output may be smaller");
    command.flag("--no-upscale", arguments.no_upscale, "Never enlarge a picture in its letterbox");
}

void add_value_options(Command command, io::ResizeFileOptions& job) {
    ResizeOptions& options = job.resize;
    command.flag("--rgb8", job.rgb8, "Read every picture as 8-bit RGB");
    command.flag("--swap-rb", options.swap_rb, "Exchange channels 0 and 2 (files are read as RGB)");
    command.value("--scale", "S", options.scale, "Each value becomes (v * scale - mean) / std")
        .shown_default("1");
    command
        .parsed("--mean", "M,...", per_channel_parser(options.mean), "One value, or one a channel")
        .shown_default("0");
    command.parsed("--std", "S,...", per_channel_parser(options.std), "One value, or one a channel")
        .shown_default("1");
    command.choice("--layout", options.layout, {{"hwc", Layout::hwc}, {"chw", Layout::chw}},
                   "Channels last or first");
    command.choice(
        "--dtype", options.dtype,
        {{"f32", DType::f32}, {"f16", DType::f16}, {"u8", DType::u8}, {"u16", DType::u16}},
        "The output's type; a picture file picks its own");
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
            "pictures. OUT is .npy, or for one picture .png, .jpg, .webp or .tif")
        .repeated();
    add_geometry_options(command, *arguments);
    add_value_options(command, arguments->job);
    command.path(
        "--placements", arguments->placements,
        "Write each picture's scale and padding to this .csv file instead of printing them");
    command.memory(arguments->job.memory);
    command.footer("Examples:\n"
                   "  powertrain resize photo.jpg small.png --size 320x240 --antialias\n"
                   "  powertrain resize photos/ batch.npy --size 640x640 --preset yolo");
    command.on_run([arguments] { run_resize(*arguments); });
}

} // namespace powertrain::cli
