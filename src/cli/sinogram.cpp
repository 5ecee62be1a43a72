#include <cstdio>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/scan_options.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

/// What `build`, `weight` and `normalize` have in common.
template <class Options> struct SinogramArguments {
    std::filesystem::path input;
    std::filesystem::path output;
    Options job;
    CorrectionArguments correction;

    void declare_paths(Command command, const std::string& name, const std::string& shapes) {
        command.path(name, input, shapes + " in .npy or TIFF, or an HDF5 scan");
        command.output("OUT", output, stack_outputs);
    }

    void declare_options(Command command) {
        correction.declare(command, "Apply the flats and darks, and -log, first");
        add_frame_options(command, job.scan);
        add_slices_option(command, job.slices);
        command.memory(job.memory);
    }

    const Options& options(const std::string& label) {
        correction.apply(job.scan);
        job.progress = progress_bar(label);
        return job;
    }
};

void add_build_command(Command sino) {
    struct Arguments : SinogramArguments<io::BuildSinogramsOptions> {
        StripeArguments stripes;
    };
    const auto given = std::make_shared<Arguments>();
    Command command =
        sino.subcommand("build", "Turn projections into sinograms, and stitch half-tomography");
    given->declare_paths(command, "RADIOS", "(angles, rows, columns)");
    command.flag("--halftomo", given->job.build.halftomo,
                 "Join the halves of a 360 degree scan about --axis");
    command.value("--axis", "C", given->job.build.axis, "The column of the rotation axis, from 0");
    const Option stitch = add_stitch_option(command, given->job.build.stitch);
    add_projection_options(command, given->job.projections);
    given->stripes.declare(command);
    add_angle_options(command, given->job.scan);
    given->declare_options(command);
    command.footer("Example: powertrain sino build radios.npy sinos.npy --halftomo --axis 1800.5");
    command.on_run([given, stitch] {
        const sino::BuildOptions& build = given->job.build;
        require(!build.halftomo || build.axis, "--halftomo needs --axis; `sino axis` finds it");
        require(build.halftomo || !(build.axis || stitch.given()),
                "--axis and --stitch are used only with --halftomo");
        given->job.stripes = given->stripes.load();
        const io::SinogramReport report = io::build_sinograms(
            Context(), given->input, given->output, given->options("sinograms"));
        std::fputs(optics_line(report.optics).c_str(), stdout);
        if (report.stitched_axis) {
            std::puts(concat("axis of the stitched sinograms: ",
                             static_cast<float>(*report.stitched_axis))
                          .c_str());
        }
    });
}

void add_weight_command(Command sino) {
    const auto given = std::make_shared<SinogramArguments<io::WeightSinogramsOptions>>();
    Command command = sino.subcommand("weight", "Fade the overlap of half-tomography sinograms");
    given->declare_paths(command, "SINO", "([slices,] angles, columns)");
    command.value("--axis", "C", given->job.weight.axis, "The column of the rotation axis, from 0")
        .required();
    command.choice("--fade", given->job.weight.fade,
                   {{"nabu", sino::Fade::nabu}, {"smooth", sino::Fade::smooth}},
                   "nabu's straight ramp, or one under which opposite rays sum to exactly 1");
    given->declare_options(command);
    command.on_run([given] {
        io::weight_sinograms(Context(), given->input, given->output, given->options("weight"));
    });
}

void add_normalize_command(Command sino) {
    struct Arguments : SinogramArguments<io::NormalizeSinogramsOptions> {
        NormalizeArguments normalize;
    };
    const auto given = std::make_shared<Arguments>();
    Command command = sino.subcommand("normalize", "Take a background out of sinograms");
    given->declare_paths(command, "SINOS", "([slices,] angles, columns)");
    given->normalize.declare(command, "--kind").required();
    given->declare_options(command);
    command.on_run([given] {
        const Context context;
        io::NormalizeSinogramsOptions options = given->options("normalize");
        options.normalize = given->normalize.load(context).value_or(sino::NormalizeOptions{});
        io::normalize_sinograms(context, given->input, given->output, options);
    });
}

void add_project_command(Command sino) {
    struct Arguments {
        std::filesystem::path input;
        std::filesystem::path output;
        io::ProjectSlicesOptions job;
    };
    const auto given = std::make_shared<Arguments>();
    sino::ProjectOptions& project = given->job.project;
    Command command = sino.subcommand("project", "Simulate the sinograms of slices");
    command.path("SLICES", given->input,
                 "([slices,] n, n) in .npy, HDF5, a TIFF or a folder of them");
    command.output("OUT", given->output, stack_outputs);
    command.value("--count", "A", project.count, "That many angles, evenly over 180 degrees");
    command.parsed(
        "--angles", "FILE",
        [&project](const std::string& path) { project.angles = io::read_angles(path); },
        "Or these, in degrees: .npy, or text with one on each line");
    command.value("--axis", "C", project.axis, "The column of the rotation axis; the middle one");
    command.value("--columns", "N", project.columns, "Of the detector; n if left out");
    command.memory(given->job.memory);
    command.on_run([given] {
        const sino::ProjectOptions& chosen = given->job.project;
        require(chosen.count.has_value() == chosen.angles.empty(),
                "give either --count or --angles");
        require(chosen.count != 0U, "--count must be at least 1");
        given->job.progress = progress_bar("project");
        io::project_slices(Context(), given->input, given->output, given->job);
    });
}

} // namespace

void add_sinogram_commands(Command root) {
    const Command sino = root.subcommand("sino", "Tomography, from a raw scan to slices");
    add_reconstruct_commands(sino);
    add_build_command(sino);
    add_weight_command(sino);
    add_normalize_command(sino);
    add_project_command(sino);
}

} // namespace powertrain::cli
