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
    sino::StripeOptions stripe_options;
    bool stripes = false;
    bool correct = false;
    bool no_correct = false;

    void declare_input(Command command) {
        command.path("SCAN", input,
                     "DXchange or NXtomo HDF5, a TIFF or a folder of them, or a .npy of "
                     "(angles, [rows,] columns)");
    }

    void declare_steps(Command command) {
        command
            .value("--search", "N", options.search,
                   "How far from the middle to look for the axis of a 180 degree scan")
            .shown_default("50");
        command.flag("--halftomo", options.halftomo, "A 360 degree scan with an off-centre axis");
        command.choice("--overlap", options.overlap,
                       {{"stitch", io::Overlap::stitch}, {"weight", io::Overlap::weight}},
                       "With --halftomo: join the halves, or fade them and keep all angles");
        add_stitch_option(command, options.stitch);
        command.flag("--stripes", stripes, "Remove the stripes that become rings");
        command.value("--stripe-size", "N", stripe_options.size,
                      "Columns in its median: over twice the widest stripe");
        normalize.declare(command, "--normalize");
        command.choice("--filter", options.filter,
                       {{"ramp", sino::Filter::ramp},
                        {"shepp-logan", sino::Filter::shepp_logan},
                        {"hann", sino::Filter::hann}},
                       "From the sharpest to the smoothest");
        command.value("--size", "N", options.size, "Pixels along a side of a slice");
        add_angle_options(command, options.scan);
        add_frame_options(command, options.scan);
        command.flag("--correct", correct, "The values are counts, although they are floats");
        command.flag("--no-correct", no_correct, "The values are attenuation already");
    }

    /// A copy, so that no device array outlives the command.
    [[nodiscard]] io::ReconstructOptions load(const Context& context) const {
        require(!(correct && no_correct), "give either --correct or --no-correct");
        require(options.halftomo || (options.overlap == io::Overlap::stitch &&
                                     options.stitch == sino::Stitch::exact),
                "--overlap and --stitch are used only with --halftomo");
        io::ReconstructOptions loaded = options;
        loaded.scan.correct = correct || no_correct ? std::optional(correct) : std::nullopt;
        loaded.stripes =
            stripes || stripe_options.size ? std::optional(stripe_options) : std::nullopt;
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

void add_reconstruct_command(Command sino) {
    struct Arguments : ScanArguments {
        std::filesystem::path output;
    };
    const auto given = std::make_shared<Arguments>();
    Command command = sino.subcommand("reconstruct", "Reconstruct the slices of a scan");
    given->declare_input(command);
    command.output("OUT", given->output, ".npy, .h5, .tif, or a folder for TIFFs");
    command.value("--axis", "C", given->options.axis,
                  "The column of the rotation axis, from 0; found if left out");
    command.value("--axis-slice", "Z", given->options.axis_slice,
                  "Find it in this slice, not in the middle one");
    add_slices_option(command, given->options.slices);
    command.output("--preview", given->options.preview, "Write the middle slice as a PNG");
    given->declare_steps(command);
    command.memory(given->options.memory);
    command.footer("Example: powertrain sino reconstruct scan.h5 slices.h5 --stripes "
                   "--preview middle.png");
    command.on_run([given] {
        const Context context;
        io::ReconstructOptions options = given->load(context);
        options.progress = progress_bar("slices");
        const io::ReconstructReport report =
            io::reconstruct_scan(context, given->input, given->output, options);
        std::puts(concat("axis: ", fixed(report.axis, 2), options.axis ? " (given)" : " (found)",
                         "\nscan: ", summary_of(report.scan), "\nslices: ", report.shape, " in ",
                         given->output.string())
                      .c_str());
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
    command.value("--slice", "Z", given->options.axis_slice, "Use this slice, not the middle one");
    command.output("--sheet", given->sheet,
                   "Write a PNG of that slice under trial axes, to choose by eye");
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

void add_reconstruct_commands(Command sino) {
    add_reconstruct_command(sino);
    add_axis_command(sino);
}

} // namespace powertrain::cli
