#include <powertrain/io/sinogram.hpp>

#include <algorithm>
#include <cmath>

#include <powertrain/io/picture.hpp>

#include "io/volume_writer.hpp"
#include "pipeline/sinogram/preview.hpp"
#include "pipeline/sinogram/reconstruction.hpp"
#include "pipeline/sinogram/slabs.hpp"
#include "support/function_ref.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t max_whole_volume_bytes = std::size_t{64} << 30U;

/// One call of the public functions, from the checks to the last slab.
struct ReconstructionRun {
    const Context& context;
    const std::filesystem::path& input;
    const ReconstructOptions& options;
    Reconstruction steps{context, input, options};
    Slab slices = steps.source().slab_of(options.slices);
    Reconstruction::Geometry geometry = steps.chosen_geometry();
    ReconstructReport report{.scan = steps.source().info(),
                             .axis = geometry.axis,
                             .shape = {slices.count, geometry.size, geometry.size}};

    void stream(const std::filesystem::path& scratch_near,
                FunctionRef<void(const Slab&, const HostView&)> store) {
        const std::size_t middle = slices.begin + slices.count / 2;
        HostArray preview;
        std::size_t spoilt = 0;
        SlabJob job{.slices = slices,
                    .slice_shape = {geometry.size, geometry.size},
                    .scratch_per_slice = steps.scratch_per_slice(),
                    .scratch_near = scratch_near};
        job.compute = [&](const Array& sinograms, const Array& out) {
            steps.remove_stripes(sinograms);
            steps.normalize(sinograms);
            steps.back_project(sinograms, geometry, out);
        };
        job.store = [&](const Slab& slab, const HostView& out) {
            for (std::size_t index = 0; index < slab.count; ++index) {
                // One such value spreads over its filtered row, and so reaches the centre.
                const HostView middle_row = out.select(0, index).select(0, geometry.size / 2);
                spoilt += std::isfinite(middle_row.values<float>()[geometry.size / 2]) ? 0 : 1;
                if (slab.begin + index == middle && !options.preview.empty()) {
                    preview = grey_picture(out.select(0, index));
                }
            }
            store(slab, out);
        };
        report.slabs = stream_slabs(context, steps.source(), job, options.memory, options.progress);
        if (spoilt > 0) {
            context.warn(concat(input.string(), ": ", spoilt, " of ", slices.count,
                                " slices are NaN, from a NaN or an infinity in their sinograms"));
        }
        if (!options.preview.empty()) {
            write_picture(options.preview, preview);
        }
    }
};

void check_preview(const std::filesystem::path& input, const ReconstructOptions& options) {
    if (!options.preview.empty()) {
        check_picture_path(input, options.preview);
    }
}

} // namespace

ReconstructReport reconstruct_scan(const Context& context, const std::filesystem::path& input,
                                   const std::filesystem::path& output,
                                   const ReconstructOptions& options) {
    volume_format(output);
    for (const std::filesystem::path& raw : {input, options.scan.flats, options.scan.darks}) {
        refuse_to_replace_scan(raw, output);
    }
    check_preview(input, options);
    ReconstructionRun run{context, input, options};
    const auto writer = create_volume(
        output,
        {.shape = run.report.shape, .first_slice = run.slices.begin, .axis = run.report.axis});
    run.stream(output, [&](const Slab& /*slab*/, const HostView& out) { writer->append(out); });
    writer->commit();
    return run.report;
}

HostArray reconstruct_slices(const Context& context, const std::filesystem::path& input,
                             const ReconstructOptions& options) {
    check_preview(input, options);
    ReconstructionRun run{context, input, options};
    const std::size_t bytes = run.report.shape.size() * sizeof(float);
    require(bytes <= max_whole_volume_bytes, input.string(), ": ", format_bytes(bytes),
            " of slices are more than the ", format_bytes(max_whole_volume_bytes),
            " that can be held at once: ask for fewer");
    HostArray volume(DType::f32, run.report.shape);
    std::error_code ignored;
    run.stream(std::filesystem::temp_directory_path(ignored) / "powertrain-scan",
               [&](const Slab& slab, const HostView& out) {
                   const std::size_t first = slab.begin - run.slices.begin;
                   copy_into(out, volume.slice(0, first, first + slab.count));
               });
    return volume;
}

ReconstructReport plan_reconstruction(const Context& context, const std::filesystem::path& input,
                                      const ReconstructOptions& options) {
    return ReconstructionRun{context, input, options}.report;
}

double find_scan_axis(const Context& context, const std::filesystem::path& input,
                      const ReconstructOptions& options) {
    const Reconstruction steps(context, input, options);
    return steps.find_axis(steps.axis_sinogram());
}

double write_axis_sheet(const Context& context, const std::filesystem::path& input,
                        const std::filesystem::path& png, const ReconstructOptions& options,
                        const AxisSheetOptions& sheet) {
    constexpr std::size_t max_trials = 64;
    constexpr std::size_t largest_default_tile = 1024;
    require(sheet.trials >= 1 && sheet.trials <= max_trials, "sino axis: a sheet has from 1 to ",
            max_trials, " trials, not ", sheet.trials);
    require(sheet.step > 0, "sino axis: the step between trials must be over 0, not ", sheet.step);
    check_picture_path(input, png);
    const Reconstruction steps(context, input, options);
    const Array sinogram = steps.axis_sinogram();
    const double middle = options.axis ? *options.axis : steps.find_axis(sinogram);
    steps.normalize(sinogram);

    const std::size_t size =
        options.size.value_or(std::min(steps.geometry(middle).size, largest_default_tile));
    const Array tiles = context.empty(DType::f32, {sheet.trials, size, size});
    const std::size_t middle_trial = sheet.trials / 2;
    std::vector<std::string> labels;
    for (std::size_t trial = 0; trial < sheet.trials; ++trial) {
        const double axis =
            middle + sheet.step * (static_cast<double>(trial) - static_cast<double>(middle_trial));
        Reconstruction::Geometry geometry = steps.geometry(axis);
        geometry.fbp.size = size;
        steps.back_project(sinogram, geometry, tiles.slice(0, trial, trial + 1));
        labels.push_back(fixed(axis, 2));
    }
    write_picture(png, labelled_sheet(grey_picture(tiles.download()), labels));
    return middle;
}

} // namespace powertrain::io
