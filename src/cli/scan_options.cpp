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
    command.value("--flats", "PATH", scan.flats, "Flat frames: .npy, TIFF or a folder of TIFFs");
    command.value("--darks", "PATH", scan.darks, "Dark frames, likewise");
    command.parsed(
        "--air", "A:B", [&scan](const std::string& text) { scan.air = parse_index_range(text); },
        "Columns that the sample never shades, whose mean stands in for the flats");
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
