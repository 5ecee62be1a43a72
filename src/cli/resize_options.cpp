#include "cli/resize_options.hpp"

#include <powertrain/io/model_preset.hpp>

#include "support/require.hpp"

namespace powertrain::cli {
namespace {

Size parse_resize_size(const std::string& text) {
    const std::string lower = lower_case(text);
    const std::vector<std::string_view> sides = split(lower, 'x');
    const long long width = sides.empty() ? 0 : parse_integer(sides.front()).value_or(0);
    const long long height = sides.empty() ? 0 : parse_integer(sides.back()).value_or(0);
    require(sides.size() <= 2 && width >= 1 && height >= 1,
            "expected a width and a height of at least 1, such as 640x480, got '", text, '\'');
    return {static_cast<std::size_t>(width), static_cast<std::size_t>(height)};
}

std::vector<float> parse_channel_values(const std::string& text) {
    std::vector<float> values;
    parse_into(text, values);
    return values;
}

template <class Target> Command::Parser per_channel_parser(Target& target) {
    return [&target](const std::string& text) { target = PerChannel(parse_channel_values(text)); };
}

std::vector<std::size_t> parse_counts(const std::string& text, std::size_t wanted) {
    std::vector<std::size_t> counts;
    parse_into(text, counts);
    require(counts.size() == wanted, "expected ", wanted, " numbers, got '", text, '\'');
    return counts;
}

/// They are parsed first, so that every other flag overrides them.
void add_presets(Command command, ResizeOptions& options, bool& rgb8) {
    command.parsed(
        "--model", "PATH",
        [&options, &rgb8](const std::string& path) {
            rgb8 = true;
            try {
                options = io::model_preset(path);
            } catch (const InvalidArgument& problem) {
                throw Error(problem.what()); // The file is at fault, not the command line.
            }
        },
        "Make the input of the transformers or timm model in this folder or JSON file");
    command.parsed(
        "--preset", "yolo",
        [&options](const std::string& name) {
            require(lower_case(name) == "yolo", "expected yolo, got '", name, '\'');
            require(!options.decode_rgb, "give either this or --model");
            options = yolo_preset({});
        },
        "RGB with --letterbox --pad 114 --rounding opencv --layout chw --scale 1/255");
}

void add_source_flags(Command command, ResizeOptions& options) {
    command.choice("--layout-in", options.layout_in, {{"hwc", Layout::hwc}, {"chw", Layout::chw}},
                   "Whether an input array has its channels last or first");
    command.choice<std::optional<YuvFormat>>("--yuv", options.yuv,
                                             {{"nv12", YuvFormat::nv12}, {"i420", YuvFormat::i420}},
                                             "The input holds video frames of shape (3h/2, w)");
    command.choice<std::optional<YuvColours>>("--colours", options.colours,
                                              {{"bt601", YuvColours::bt601},
                                               {"bt709", YuvColours::bt709},
                                               {"bt601-full", YuvColours::bt601_full},
                                               {"bt709-full", YuvColours::bt709_full}},
                                              "What the video's samples mean");
    command.parsed("--background", "V,...", per_channel_parser(options.background),
                   "Lay transparent pictures on this colour, and drop their alpha");
    command.flag("--weigh-by-alpha", options.weigh_by_alpha,
                 "An array's last channel is alpha (files say so themselves)");
    command.value("--nodata", "V", options.nodata,
                  "Leave this value and NaN out of every blend (default: the file's)");
}

std::function<void()> add_size_flags(Command command, ResizeOptions& options) {
    command.parsed(
        "--size", "WxH",
        [&options](const std::string& text) { options.size = parse_resize_size(text); },
        "The output's size, or a centred window in what the next flags give; N makes a square");
    const Option inner = command.parsed(
        "--inner", "WxH",
        [&options](const std::string& text) { options.inner = parse_resize_size(text); },
        "Resample to this size");
    const Option shortest =
        command.value("--shortest", "N", options.shortest, "Resample the shorter side to N");
    const Option longest = command.value("--longest", "N", options.longest,
                                         "With --shortest: keep the longer side within N");
    const Option multiple =
        command.value("--multiple", "N", options.multiple, "Resample both sides to multiples of N");
    const Option pixels = command.parsed(
        "--pixels", "LEAST,MOST",
        [&options](const std::string& text) {
            const auto counts = parse_counts(text, 2);
            options.pixels = {counts[0], counts[1]};
        },
        "With --multiple: keep the area in this range");
    command.choice("--centre", options.centre,
                   {{"floor", Centring::floor}, {"even", Centring::even}},
                   "How a window's offset rounds: as transformers, or torchvision and timm");
    const Option letterbox =
        command.flag("--letterbox", options.letterbox, "Keep the aspect ratio and pad");
    // A rule on the command line replaces a preset's.
    return [=, &options] {
        if (inner.given() || shortest.given() || multiple.given() || letterbox.given()) {
            options.inner = inner.given() ? options.inner : std::nullopt;
            options.shortest = shortest.given() ? options.shortest : std::nullopt;
            options.longest = shortest.given() || longest.given() ? options.longest : std::nullopt;
            options.multiple = multiple.given() ? options.multiple : std::nullopt;
            options.pixels = multiple.given() || pixels.given() ? options.pixels : std::nullopt;
            options.letterbox = letterbox.given();
        }
        require(options.size != Size{} || options.inner || options.shortest || options.multiple,
                "resize needs --size, or else --model, --inner, --shortest or --multiple");
    };
}

std::function<void()> add_letterbox_flags(Command command, ResizeOptions& options) {
    const Option anchor = command.choice("--anchor", options.anchor,
                                         {{"centre", Anchor::centre}, {"corner", Anchor::corner}},
                                         "Where a letterbox puts the picture");
    const auto parse_pad = [&options](const std::string& text) {
        options.pad =
            lower_case(text) == "zero" ? Padding::zero() : Padding(parse_channel_values(text));
    };
    const Option pad =
        command
            .parsed("--pad", "V,...|zero", parse_pad,
                    "The letterbox's padding in the input's units, or 0 after normalising")
            .shown_default("114");
    const Option stride = command.parsed(
        "--stride", "N",
        [&options](const std::string& text) {
            parse_into(text, options.stride);
            require(options.stride >= 1, "expected at least 1");
        },
        "Cut the padding to its remainder by N, so the output may be smaller");
    const auto no_upscale = std::make_shared<bool>(false);
    command.flag("--no-upscale", *no_upscale, "Never enlarge a picture in its letterbox");
    return [=, &options] {
        require(options.letterbox ||
                    !(anchor.given() || pad.given() || stride.given() || *no_upscale),
                "--anchor, --pad, --stride and --no-upscale need --letterbox");
        options.upscale = !*no_upscale;
    };
}

void add_filter_flags(Command command, ResizeOptions& options) {
    command.choice("--interp", options.interpolation,
                   {{"linear", Interpolation::linear},
                    {"nearest", Interpolation::nearest},
                    {"area", Interpolation::area},
                    {"cubic", Interpolation::cubic},
                    {"lanczos", Interpolation::lanczos}},
                   "How to resample");
    command.flag("--antialias", options.antialias,
                 "Widen the linear filter when shrinking, as torch's antialias=True");
    command.choice("--rounding", options.rounding,
                   {{"float", ResizeRounding::floating},
                    {"opencv", ResizeRounding::opencv},
                    {"pillow", ResizeRounding::pillow},
                    {"pillow12", ResizeRounding::pillow12},
                    {"torch", ResizeRounding::torch}},
                   "Resample u8 exactly as that library does");
}

void add_value_flags(Command command, ResizeOptions& options) {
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
    command.parsed(
        "--patches", "SIDE,MERGE,COPIES",
        [&options](const std::string& text) {
            const auto counts = parse_counts(text, 3);
            options.patches = {counts[0], counts[1], counts[2]};
        },
        "Give a row for each patch, as Qwen2-VL takes them");
    command.choice(
        "--dtype", options.dtype,
        {{"f32", DType::f32}, {"f16", DType::f16}, {"u8", DType::u8}, {"u16", DType::u16}},
        "The output's type; a picture file picks its own");
}

} // namespace

std::function<void()> add_resize_options(Command command, ResizeOptions& options, bool& rgb8) {
    add_presets(command, options, rgb8);
    command.flag("--rgb8", rgb8, "Read every picture as 8-bit RGB, with alpha laid on white");
    const auto complete_size = add_size_flags(command, options);
    const auto complete_letterbox = add_letterbox_flags(command, options);
    add_filter_flags(command, options);
    add_source_flags(command, options);
    add_value_flags(command, options);
    return [=] {
        complete_size();
        complete_letterbox();
    };
}

} // namespace powertrain::cli
