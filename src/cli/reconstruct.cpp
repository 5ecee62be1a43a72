#include <algorithm>
#include <cstdio>

#include "cli/progress_bar.hpp"
#include "cli/scan_options.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

/// What `reconstruct` and `axis` have in common.
struct ScanArguments {
    std::filesystem::path input;
    io::ReconstructOptions options;
    NormalizeArguments normalize;
    StripeArguments stripes;
    CorrectionArguments correction;

    void declare_input(Command command) {
        command.path("SCAN", input,
                     "HDF5 (DXchange, NXtomo or --data), a TIFF or a folder of them, or a .npy of "
                     "(angles, [rows,] columns)");
    }

    void declare_steps(Command command) {
        command.value("--search", "N", options.search,
                      "Look for the axis of a 180 degree scan only so far from the middle");
        command.flag("--halftomo", options.halftomo, "A 360 degree scan with an off-centre axis");
        command.choice("--overlap", options.overlap,
                       {{"stitch", io::Overlap::stitch}, {"weight", io::Overlap::weight}},
                       "With --halftomo: join the halves, or fade them and keep all angles");
        add_stitch_option(command, options.stitch);
        add_projection_options(command, options.projections);
        stripes.declare(command);
        normalize.declare(command, "--normalize");
        command.choice("--filter", options.filter,
                       {{"ramp", sino::Filter::ramp},
                        {"shepp-logan", sino::Filter::shepp_logan},
                        {"hann", sino::Filter::hann}},
                       "From the sharpest to the smoothest");
        command.choice("--method", options.solver.method,
                       {{"fbp", io::Method::fbp},
                        {"fourier", io::Method::fourier},
                        {"sirt", io::Method::sirt},
                        {"cgls", io::Method::cgls}},
                       "Back-projection, a faster way to nearly the same, or an iterative one");
        command.value("--iterations", "N", options.solver.iterations,
                      "100 for sirt, and 10 for cgls");
        command.flag("--nonnegative", options.solver.nonnegative,
                     "With sirt: clip at 0 after each");
        command.value("--size", "N", options.size, "Pixels along a side of a slice");
        add_angle_options(command, options.scan);
        add_frame_options(command, options.scan);
        correction.declare(command, "The values are counts, although they are floats");
    }

    /// A copy, so that no device array outlives the command.
    [[nodiscard]] io::ReconstructOptions load(const Context& context) const {
        require(options.halftomo || (options.overlap == io::Overlap::stitch &&
                                     options.stitch == sino::Stitch::exact),
                "--overlap and --stitch are used only with --halftomo");
        io::ReconstructOptions loaded = options;
        correction.apply(loaded.scan);
        loaded.stripes = stripes.load();
        loaded.normalize = normalize.load(context);
        return loaded;
    }
};

std::string summary_of(const io::ScanInfo& scan) {
    const auto [first, last] = std::minmax_element(scan.angles.begin(), scan.angles.end());
    return concat(scan.format, ", ", scan.angles.size(), " projections of ", scan.columns, 'x',
                  scan.slices, ' ', scan.dtype, " from ", fixed(*first, 1), " to ", fixed(*last, 1),
                  " degrees", scan.angles_assumed ? " (assumed)" : "", ", ", scan.flats, " flats, ",
                  scan.darks, " darks");
}

std::string summary_of(const io::ReconstructReport& report, const io::ReconstructOptions& options,
                       const std::filesystem::path& output) {
    const auto [low, high] = report.range.value_or(std::array{0.0, 0.0});
    return concat("axis: ", fixed(report.axis, 2),
                  report.last_axis ? ':' + fixed(*report.last_axis, 2) : "",
                  options.axis ? " (given)" : " (found)", "\nscan: ", summary_of(report.scan), '\n',
                  optics_line(report.optics),
                  report.range ? concat("range: ", static_cast<float>(low), ':',
                                        static_cast<float>(high), '\n')
                               : "",
                  "slices: ", report.shape, " in ", output.string());
}

void add_volume_options(Command command, io::VolumeOptions& volume) {
    command.choice("--dtype", volume.dtype,
                   {{"f32", DType::f32}, {"u8", DType::u8}, {"u16", DType::u16}}, "Of the slices");
    command.parsed(
        "--range", "LO:HI",
        [&volume](const std::string& text) { volume.range = parse_number_pair(text); },
        "The values that the integers span; by default the percentiles 0.1 and 99.9");
    command.flag("--per-cm", volume.per_cm, "Attenuation per centimetre, not per pixel");
    command.flag("--circle", volume.circle, "Zero the pixels that some projections miss");
    command.parsed(
        "--region", "X0:X1,Y0:Y1",
        [&volume](const std::string& text) { volume.region = parse_region(text); },
        "Compute only these columns and rows of each slice");
}

void add_reconstruct_command(Command sino) {
    struct Arguments : ScanArguments {
        std::filesystem::path output;
    };
    const auto given = std::make_shared<Arguments>();
    Command command = sino.subcommand("reconstruct", "Reconstruct the slices of a scan");
    given->declare_input(command);
    command.output("OUT", given->output, stack_outputs);
    const auto parse_axis = [&options = given->options](const std::string& text) {
        if (text.find(':') == std::string::npos) {
            parse_into(text, options.axis);
        } else {
            const std::array<double, 2> ends = parse_number_pair(text);
            options.axis = ends[0];
            options.last_axis = ends[1];
        }
    };
    command.parsed("--axis", "C[:C]", parse_axis,
                   "The column of the rotation axis, from 0, or its columns at the first and the "
                   "last row; found if left out");
    command.value("--axis-slice", "Z", given->options.axis_slice,
                  "Find it in this slice, not in nine from all over the scan");
    add_slices_option(command, given->options.slices);
    command.output("--preview", given->options.preview, "Write the middle slice as a PNG");
    given->declare_steps(command);
    add_volume_options(command, given->options.volume);
    command.memory(given->options.memory);
    command.footer("Example: powertrain sino reconstruct scan.h5 slices.h5 --stripes "
                   "--preview middle.png");
    command.on_run([given] {
        const Context context;
        io::ReconstructOptions options = given->load(context);
        options.progress = progress_bar("slices");
        const io::ReconstructReport report =
            io::reconstruct_scan(context, given->input, given->output, options);
        std::puts(summary_of(report, options, given->output).c_str());
    });
}

void add_axis_command(Command sino) {
    struct Arguments : ScanArguments {
        std::filesystem::path sheet;
        io::AxisSheetOptions trials;
    };
    const auto given = std::make_shared<Arguments>();
    Command command = sino.subcommand("axis", "Print the column of a scan's rotation axis");
    given->declare_input(command);
    command.value("--slice", "Z", given->options.axis_slice, "Use this slice alone");
    command.output(
        "--sheet", given->sheet,
        "Write a PNG of that slice, or the middle one, under trial axes, to choose by eye");
    command.value("--axis", "C", given->options.axis, "Centre the trials here, and do not search");
    command.value("--trials", "N", given->trials.trials, "How many trials").shown_default("9");
    command.value("--step", "D", given->trials.step, "Columns between trials").shown_default("2");
    given->declare_steps(command);
    command.footer("Example: powertrain sino axis scan.h5 --sheet trials.png --step 0.5");
    command.on_run([given] {
        require(!given->options.axis || !given->sheet.empty(), "--axis is used only with --sheet");
        const Context context;
        const io::ReconstructOptions options = given->load(context);
        const double axis =
            given->sheet.empty()
                ? io::find_scan_axis(context, given->input, options)
                : io::write_axis_sheet(context, given->input, given->sheet, options, given->trials);
        std::puts(fixed(axis, 2).c_str());
    });
}

} // namespace

void add_reconstruct_commands(const Command& sino) {
    add_reconstruct_command(sino);
    add_axis_command(sino);
}

} // namespace powertrain::cli
