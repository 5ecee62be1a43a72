#include <cstdio>
#include <memory>

#include <powertrain/io/raster.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

template <class Options> struct RasterArguments {
    std::filesystem::path input;
    std::filesystem::path output;
    Options options;
};

/// Declares IN and OUT.
template <class Options>
std::shared_ptr<RasterArguments<Options>> raster_arguments(Command& command,
                                                           const std::string& output_help) {
    auto arguments = std::make_shared<RasterArguments<Options>>();
    command.path("IN", arguments->input, "a .npy file, a picture, or any raster that GDAL reads");
    command.output("OUT", arguments->output, output_help);
    return arguments;
}

template <class Options> void add_halving_options(Command& command, Options& options) {
    command.choice("--rounding", options.rounding,
                   {{"nearest", MeanRounding::nearest}, {"truncate", MeanRounding::truncate}},
                   "how a mean of integers is rounded");
    command.choice(
        "--reduction", options.reduction, {{"mean", Reduction::mean}, {"mode", Reduction::mode}},
        "what 2x2 samples become; mode suits classes, and a palette or class names always get it");
}

void add_nodata_option(Command& command, std::optional<double>& nodata) {
    command.value("--nodata", "V", nodata, "the value of missing samples, or nan")
        .shown_default("the raster's own");
}

void add_pyramid_options(Command& command, PyramidOptions& options, io::LevelFormat& format) {
    command.value("--min-size", "N", options.min_size, "the least longer side of a level")
        .shown_default("512; a COG goes on until one tile holds a level");
    add_halving_options(command, options);
    using enum io::LevelFormat;
    command.choice("--level-format", format,
                   {{"npy", npy}, {"tif", tif}, {"png", png}, {"jpg", jpg}, {"webp", webp}},
                   "the files in a folder of levels");
}

template <class Options> void add_output_options(Command& command, Options& options) {
    using enum io::Compression;
    command.flag("--cog", options.tiff.cog, "write a Cloud Optimized GeoTIFF");
    command
        .choice(
            "--compression", options.tiff.compression,
            {{"none", none}, {"deflate", deflate}, {"lzw", lzw}, {"zstd", zstd}, {"jpeg", jpeg}},
            "a TIFF's compression")
        .shown_default("the input's, else deflate");
    command.value("--tile-size", "N", options.tiff.tile_size, "the side of a TIFF's tiles")
        .shown_default("512 in a COG, else the input's or 256");
    command.memory(options.memory);
}

template <class Options, class Job>
void run_raster_job(const std::string& name, RasterArguments<Options>& arguments, Job job) {
    arguments.options.progress = progress_bar(name);
    const io::RasterReport report =
        job(Context(), arguments.input, arguments.output, arguments.options);
    arguments.options.progress = {};
    std::vector<std::string> shapes;
    for (const Shape& shape : report.shapes) {
        shapes.push_back(to_string(shape));
    }
    std::puts(
        concat(arguments.output.string(), ": ", report.dtype, ' ', join(shapes, " ")).c_str());
}

void parse_canvas(const std::string& text, TransformOptions& options) {
    if (text == "auto" || text == "same") {
        options.canvas = text == "auto" ? Canvas::automatic : Canvas::same;
        return;
    }
    const std::string lower = lower_case(text);
    const std::vector<std::string_view> sides = split(lower, 'x');
    require(sides.size() == 2, "expected auto, same or WxH, got '", text, "'");
    Size& size = options.canvas.emplace<Size>();
    parse_into(std::string(sides[0]), size.width);
    parse_into(std::string(sides[1]), size.height);
}

void parse_translation(const std::string& text, TransformOptions& options) {
    std::vector<double> values;
    parse_into(text, values);
    require(values.size() == 2, "expected X,Y, got '", text, "'");
    options.translate = {values[0], values[1]};
}

const char* const image_output_help = "a .npy, .tif, .png, .jpg or .webp file";

void add_downsample(Command command) {
    const auto arguments =
        raster_arguments<io::DownsampleRasterOptions>(command, image_output_help);
    add_halving_options(command, arguments->options.downsample);
    add_nodata_option(command, arguments->options.downsample.nodata);
    add_output_options(command, arguments->options);
    command.footer("Example: powertrain downsample dem.tif half.tif");
    command.on_run(
        [arguments] { run_raster_job("downsample", *arguments, io::downsample_raster); });
}

void add_pyramid(Command command) {
    const auto arguments = raster_arguments<io::BuildPyramidOptions>(
        command, "a .tif with overviews, IN.ovr for the overviews alone, or a folder of levels");
    add_pyramid_options(command, arguments->options.pyramid, arguments->options.level_format);
    add_nodata_option(command, arguments->options.pyramid.nodata);
    add_output_options(command, arguments->options);
    command.footer("Example: powertrain pyramid scene.tif scene_cog.tif --cog");
    command.on_run([arguments] { run_raster_job("pyramid", *arguments, io::build_pyramid); });
}

void add_transform(Command command) {
    const auto arguments = raster_arguments<io::TransformRasterOptions>(command, image_output_help);
    TransformOptions& turn = arguments->options.transform;
    command.value("--angle", "RAD", turn.angle, "clockwise, about the centre of pixel (0, 0)")
        .required();
    command
        .parsed(
            "--translate", "X,Y", [&turn](const auto& text) { parse_translation(text, turn); },
            "a move after the turn; the auto canvas cancels it")
        .shown_default("0,0");
    command
        .parsed(
            "--canvas", "auto|same|WxH", [&turn](const auto& text) { parse_canvas(text, turn); },
            "the output's size; auto holds the whole image")
        .shown_default("auto");
    using enum Sampling;
    command.choice("--interp", turn.interpolation,
                   {{"linear", linear}, {"nearest", nearest}, {"scatter", scatter}},
                   "how pixels are sampled; a palette gets nearest in place of linear");
    command.value("--fill", "V", turn.fill, "the value outside the source")
        .shown_default("nodata, else 0");
    add_nodata_option(command, turn.nodata);
    const auto wants_pyramid = std::make_shared<bool>(false);
    command.flag("--pyramid", *wants_pyramid,
                 "write the result's pyramid, as the pyramid command does, with these options:");
    add_pyramid_options(command, arguments->options.pyramid.emplace(),
                        arguments->options.level_format);
    add_output_options(command, arguments->options);
    command.footer(
        "Example: powertrain transform scene.tif turned.tif --angle 0.34 --pyramid --cog");
    command.on_run([arguments, wants_pyramid] {
        if (!*wants_pyramid) {
            require(!arguments->options.pyramid->min_size, "--min-size needs --pyramid");
            arguments->options.pyramid.reset();
        }
        run_raster_job("transform", *arguments, io::transform_raster);
    });
}

} // namespace

void add_raster_commands(Command root) {
    add_downsample(root.subcommand("downsample", "Halve an image"));
    add_pyramid(root.subcommand("pyramid", "Halve an image again and again, into overviews"));
    add_transform(root.subcommand("transform", "Turn and move an image"));
}

} // namespace powertrain::cli
