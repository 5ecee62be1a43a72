#include "cli/scan_options.hpp"

#include <powertrain/io/npy.hpp>

#include "support/require.hpp"

namespace powertrain::cli {
namespace {

/// "A:B", "A:", ":B", or "A" for that index alone.
io::IndexRange parse_index_range(const std::string& text) {
    const std::vector<std::string_view> ends = split(text, ':');
    require(!text.empty() && ends.size() <= 2, "expected A:B, got '", text, "'");
    io::IndexRange range;
    if (!ends[0].empty()) {
        parse_into(std::string(ends[0]), range.begin);
    }
    if (ends.size() == 1) {
        range.end = range.begin + 1;
    } else if (!ends[1].empty()) {
        parse_into(std::string(ends[1]), range.end);
    }
    return range;
}

} // namespace

void add_frame_options(Command command, io::ScanOptions& scan) {
    command.value("--entry", "NAME", scan.entry, "The NXtomo entry, where there are several");
    command.value("--data", "PATH", scan.data,
                  "The data set of the frames, in any other HDF5 file");
    command.value("--keys", "PATH", scan.keys,
                  "That of their keys: 0 for a projection, 1 a flat, 2 a dark, 3 neither");
    command.value("--theta", "PATH", scan.theta, "That of their angles");
    command.value("--flats", "PATH", scan.flats,
                  "Flat frames: another scan, .npy, TIFF, a folder of TIFFs, or FILE::PATH");
    command.value("--darks", "PATH", scan.darks, "Dark frames, likewise");
    command.parsed(
        "--air", "A:B", [&scan](const std::string& text) { scan.air = parse_index_range(text); },
        "Columns that the sample never shades, whose mean stands in for the flats");
    command.value("--flat-scale", "K", scan.flat_scale,
                  "Multiplies the flats less the darks, if they were exposed otherwise");
    const auto skip = [&scan](const std::string& text) {
        for (const std::string& range : split_list(text)) {
            scan.skip.push_back(parse_index_range(range));
        }
    };
    command.parsed("--skip", "A,B:C", skip, "Projections to leave out, counted from 0");
}

void add_angle_options(Command command, io::ScanOptions& scan) {
    command.flag("--sinograms", scan.sinograms,
                 "The array is (slices, angles, columns), not (angles, slices, columns)");
    command.parsed(
        "--angles", "FILE",
        [&scan](const std::string& path) { scan.angles = io::read_angles(path); },
        "The angle of each projection in degrees: .npy, or text with one on each line");
    command.value("--arc", "DEGREES", scan.arc,
                  "Or spread them evenly over this arc (180, or 360 with --halftomo)");
    command.flag("--endpoint", scan.endpoint, "The last projection is at the very end of the arc");
}

void add_slices_option(Command command, io::IndexRange& slices) {
    command.parsed(
        "--slices", "A:B", [&slices](const std::string& text) { slices = parse_index_range(text); },
        "Only the detector rows from A up to but excluding B");
}

Option add_stitch_option(Command command, sino::Stitch& stitch) {
    return command.choice("--stitch", stitch,
                          {{"exact", sino::Stitch::exact}, {"nabu", sino::Stitch::nabu}},
                          "To a fraction of a pixel, or in whole pixels as nabu does");
}

std::array<double, 2> parse_number_pair(const std::string& text) {
    const std::vector<std::string_view> sides = split(text, ':');
    require(sides.size() == 2, "expected two numbers with a colon between, got '", text, "'");
    std::array<double, 2> pair{};
    parse_into(std::string(sides[0]), pair[0]);
    parse_into(std::string(sides[1]), pair[1]);
    return pair;
}

sino::Region parse_region(const std::string& text) {
    std::vector<std::size_t> sides;
    for (const std::string& range : split_list(text)) {
        const std::vector<std::string_view> ends = split(range, ':');
        for (std::size_t end = 0; ends.size() == 2 && end < 2; ++end) {
            parse_into(std::string(ends[end]), sides.emplace_back());
        }
    }
    require(sides.size() == 4 && split_list(text).size() == 2, "expected X0:X1,Y0:Y1, got '", text,
            "'");
    return {sides[0], sides[1], sides[2], sides[3]};
}

std::string optics_line(const std::optional<io::Optics>& optics) {
    return optics ? concat("paganin: energy ", static_cast<float>(optics->energy),
                           " keV, distance ", static_cast<float>(optics->distance),
                           " m, pixel size ", static_cast<float>(optics->pixel_size), " um\n")
                  : "";
}

void add_projection_options(Command command, io::ProjectionOptions& steps) {
    command
        .value("--zingers", "[T]", steps.zingers,
               "Replace a transmission that is T or more above its 3x3 median")
        .alone_means(concat(sino::ZingerOptions{}.threshold));
    command.value("--bin", "B", steps.bin,
                  "Average BxB pixels; --axis and --slices still count unbinned ones");
    command.value("--paganin", "DELTA/BETA", steps.paganin,
                  "Retrieve the phase; it needs the next three, unless the scan states them");
    command.value("--energy", "KEV", steps.energy, "Of the beam");
    command.value("--distance", "METRES", steps.distance, "From the sample to the detector");
    command.value("--pixel-size", "MICROMETRES", steps.pixel_size,
                  "Unbinned; stored in the output");
    command.parsed(
        "--unsharp", "A:SIGMA",
        [&steps](const std::string& text) { steps.unsharp = parse_number_pair(text); },
        "Sharpen the projections by A times what a Gaussian blur takes from them");
}

void CorrectionArguments::declare(Command command, const std::string& meaning_of_correct) {
    command.flag("--correct", correct, meaning_of_correct);
    command.flag("--no-correct", no_correct, "The values are attenuation already");
    command.flag("--no-repair", no_repair, "Keep bad pixels, projections, flats and darks");
}

void CorrectionArguments::apply(io::ScanOptions& scan) const {
    require(!(correct && no_correct), "give either --correct or --no-correct");
    scan.correct = correct || no_correct ? std::optional(correct) : std::nullopt;
    scan.repair = !no_repair;
}

void StripeArguments::declare(Command command) {
    command.flag("--stripes", wanted, "Remove the stripes that become rings");
    given = {
        command.value("--stripe-size", "N", options.size,
                      "Columns in its median: over twice the widest stripe"),
        command.choice("--stripe-method", options.method,
                       {{"sort", sino::StripeMethod::sort}, {"all", sino::StripeMethod::all}},
                       "'all' first treats dead columns and wide stripes"),
        command.value("--stripe-large", "N", options.large, "With 'all': columns in that median")
            .shown_default(concat(options.large)),
        command.value("--stripe-snr", "R", options.snr, "With 'all': how far a stripe stands out")
            .shown_default(concat(options.snr))};
}

std::optional<sino::StripeOptions> StripeArguments::load() const {
    require(options.method == sino::StripeMethod::all || !(given[2].given() || given[3].given()),
            "--stripe-large and --stripe-snr are used only with --stripe-method all");
    return wanted || given[0].given() || given[1].given() ? std::optional(options) : std::nullopt;
}

Option NormalizeArguments::declare(Command command, const std::string& name) {
    const Option option =
        command.choice(name, kind,
                       {{"chebyshev", sino::Normalization::chebyshev},
                        {"subtraction", sino::Normalization::subtraction},
                        {"division", sino::Normalization::division}},
                       "Take a fitted parabola from each row, subtract --array, or divide by it");
    command.path("--array", array, "A .npy of (columns) or (angles, columns)");
    return option;
}

std::optional<sino::NormalizeOptions> NormalizeArguments::load(const Context& context) const {
    const bool needs_array = kind && kind != sino::Normalization::chebyshev;
    require(!needs_array || !array.empty(), "subtraction and division need --array");
    require(needs_array || array.empty(), "--array is used only for subtraction and division");
    if (!kind) {
        return std::nullopt;
    }
    return sino::NormalizeOptions{
        *kind, needs_array ? std::optional(context.upload(io::read_npy(array, DType::f32)))
                           : std::nullopt};
}

} // namespace powertrain::cli
