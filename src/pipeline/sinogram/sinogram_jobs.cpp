#include <powertrain/io/sinogram.hpp>

#include "io/volume_writer.hpp"
#include "pipeline/sinogram/coverage.hpp"
#include "pipeline/sinogram/slabs.hpp"
#include "sinogram/stitch.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// Streams `job` to a file, as (slices, rows, columns) unless `keep_rank` and the input is flat.
template <class Options>
SinogramReport write_sinograms(const Context& context, const ScanSource& source,
                               const std::filesystem::path& output, SlabJob job, bool keep_rank,
                               const Options& options) {
    if (source.info().format != "npy" && !source.single_image()) {
        refuse_to_replace_scan(source.name(), output);
    }
    job.slices = source.slab_of(options.slices);
    job.scratch_near = output;
    const Shape shape = keep_rank && source.single_image()
                            ? job.slice_shape
                            : Shape{job.slices.count, job.slice_shape[0], job.slice_shape[1]};
    const auto writer =
        create_volume(output, {.shape = shape, .sinograms = true, .first_slice = job.slices.begin});
    job.store = [&](const Slab& /*slab*/, const HostView& out) { writer->append(out); };
    source.warn(context);
    const std::size_t slabs = stream_slabs(context, source, job, options.memory, options.progress);
    writer->commit();
    return {.shape = shape, .slabs = slabs};
}

/// For the steps that keep the shape.
template <class Options>
SinogramReport map_sinograms(const Context& context, const std::filesystem::path& input,
                             const std::filesystem::path& output, const Options& options,
                             const std::function<void(const Array&, const Array&)>& step) {
    ScanOptions scan = options.scan;
    scan.sinograms = true;
    const ScanSource source(input, scan);
    const Shape slice_shape{source.info().angles.size(), source.info().columns};
    return write_sinograms(context, source, output, {.slice_shape = slice_shape, .compute = step},
                           true, options);
}

} // namespace

SinogramReport build_sinograms(const Context& context, const std::filesystem::path& input,
                               const std::filesystem::path& output,
                               const BuildSinogramsOptions& options) {
    const sino::BuildOptions& build = options.build;
    const ScanSource source(input, options.scan, {.halftomo = build.halftomo});
    const ScanInfo& info = source.info();
    std::size_t angles = info.angles.size();
    require(!source.single_image() || info.format != "npy" || options.scan.sinograms, source.name(),
            ": expected radios of shape (angles, rows, columns), got ", Shape{angles, info.columns},
            "; if it is one sinogram, say --sinograms");
    if (build.halftomo && angles > 1) {
        const Coverage coverage(info.angles);
        angles = coverage.even_turn();
        require(angles > 0, source.name(),
                ": stitching needs angles in even steps over 360 "
                "degrees, but these cover ",
                fixed(coverage.arc(), 1));
    }
    const Shape shape = sino::build_shape({angles, 1, info.columns}, build);
    const sino::StitchOptions stitch{build.axis, build.stitch};
    const auto compute = [&](const Array& sinograms, const Array& out) {
        if (build.halftomo) {
            sino::stitch_quietly(context, sinograms.slice(1, 0, angles), out, stitch);
        } else {
            sino::build_into(context, sinograms.swap_axes(0, 1), out);
        }
    };
    SinogramReport report =
        write_sinograms(context, source, output,
                        {.slice_shape = {shape[1], shape[2]}, .compute = compute}, false, options);
    if (build.halftomo) {
        sino::warn_about_stitch(context, {angles, info.columns}, stitch);
        report.stitched_axis = sino::stitched_axis(info.columns, stitch);
    }
    return report;
}

SinogramReport weight_sinograms(const Context& context, const std::filesystem::path& input,
                                const std::filesystem::path& output,
                                const WeightSinogramsOptions& options) {
    return map_sinograms(context, input, output, options, [&](const Array& in, const Array& out) {
        sino::weight_into(context, in, out, options.weight);
    });
}

SinogramReport normalize_sinograms(const Context& context, const std::filesystem::path& input,
                                   const std::filesystem::path& output,
                                   const NormalizeSinogramsOptions& options) {
    return map_sinograms(context, input, output, options, [&](const Array& in, const Array& out) {
        sino::normalize_into(context, in, out, options.normalize);
    });
}

} // namespace powertrain::io
