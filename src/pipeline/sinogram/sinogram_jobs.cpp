#include <powertrain/io/sinogram.hpp>

#include "io/stack_formats.hpp"
#include "pipeline/sinogram/coverage.hpp"
#include "pipeline/sinogram/feed.hpp"
#include "runtime/stream.hpp"
#include "sinogram/scratch.hpp"
#include "sinogram/stitch.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

constexpr const char* sinogram_axes = "y:theta:x";

struct SinogramStep {
    /// (rows, columns) of each result.
    Shape shape{};
    /// It may overwrite the sinograms.
    std::function<void(const Array& sinograms, const Array& out)> launch{};
    std::function<std::size_t(std::size_t slices)> scratch{};
    /// One sinogram with two axes gives one with two.
    bool keeps_rank = false;
};

template <class Options>
FeedOptions feed_options(const Options& options, const std::filesystem::path& output) {
    output_format(output, Role::stack);
    return {.scan = options.scan,
            .rows = options.slices,
            .memory = options.memory,
            .progress = options.progress,
            .scratch_near = output};
}

SinogramReport write_sinograms(SinogramFeed& feed, const std::filesystem::path& output,
                               const SinogramStep& step) {
    const Slab all = feed.slices();
    const Shape stack{all.count, step.shape[0], step.shape[1]};
    const Shape shape = step.keeps_rank && feed.source().single_image() ? step.shape : stack;
    const NewArray file =
        create_array(output, {DType::f32, shape},
                     {.role = Role::stack, .metadata = {.tags = feed.tags(sinogram_axes)}});
    feed.source().warn(feed.context());
    SlabJob job{.slices = all};
    job.cost = [&](std::size_t slices) {
        const std::size_t bytes = slices * step.shape.size() * sizeof(float);
        return SlabCost{
            .outputs = bytes, .scratch = step.scratch ? step.scratch(slices) : 0, .largest = bytes};
    };
    job.outputs = [&, out = file.writer.reshape(stack)](const Slab& slab) {
        return std::vector{out.slice(0, slab.begin - all.begin, slab.end() - all.begin)};
    };
    job.launch = [&](const Slab&, const Array& sinograms, std::span<const Array> outputs) {
        step.launch(sinograms, outputs[0]);
    };
    feed.prepare({job.cost});
    const std::size_t slabs = feed.stream(job, true);
    feed.warn_of_repairs(false);
    file.commit();
    return {.shape = shape, .slabs = slabs, .optics = feed.steps().optics()};
}

/// For the steps that keep the shape.
template <class Options>
SinogramReport map_sinograms(const Context& context, const std::filesystem::path& input,
                             const std::filesystem::path& output, const Options& options,
                             const std::function<void(const Array&, const Array&)>& step) {
    const JobFiles files(options.write.overwrite);
    FeedOptions wanted = feed_options(options, output);
    wanted.scan.sinograms = true;
    SinogramFeed feed(context, input, wanted);
    const Shape& radios = feed.steps().shape();
    return write_sinograms(feed, output,
                           {.shape = {radios[0], radios[2]}, .launch = step, .keeps_rank = true});
}

} // namespace

SinogramReport build_sinograms(const Context& context, const std::filesystem::path& input,
                               const std::filesystem::path& output,
                               const BuildSinogramsOptions& options) {
    const JobFiles files(options.write.overwrite);
    FeedOptions wanted = feed_options(options, output);
    wanted.use.halftomo = options.build.halftomo;
    wanted.projections = options.projections;
    SinogramFeed feed(context, input, wanted);
    const ScanSource& source = feed.source();
    const ScanInfo& info = source.info();
    const Shape& radios = feed.steps().shape();
    std::size_t angles = radios[0];
    require(!source.single_image() || info.format != "npy" || options.scan.sinograms, source.name(),
            ": expected radios of shape (angles, rows, columns), got ", Shape{angles, info.columns},
            "; if it is one sinogram, say --sinograms");
    sino::BuildOptions build = options.build;
    build.axis = build.axis ? std::optional(feed.steps().binned_axis(*build.axis)) : std::nullopt;
    if (build.halftomo && angles > 1) {
        const Coverage coverage(info.angles);
        angles = coverage.even_turn();
        require(angles > 0, source.name(),
                ": stitching needs angles in even steps over 360 degrees, but these cover ",
                fixed(coverage.arc(), 1));
    }
    const Shape shape = sino::build_shape({angles, 1, radios[2]}, build);
    const sino::StitchOptions stitch{build.axis, build.stitch};
    SinogramStep step{.shape = {shape[1], shape[2]}};
    step.launch = [&](const Array& sinograms, const Array& out) {
        if (options.stripes) {
            sino::remove_stripes_into(context, sinograms, sinograms, *options.stripes);
        }
        if (build.halftomo) {
            sino::stitch_quietly(context, sinograms.slice(1, 0, angles), out, stitch);
        } else {
            sino::build_into(context, sinograms.swap_axes(0, 1), out);
        }
    };
    step.scratch = [&](std::size_t slices) {
        return options.stripes ? sino::stripes_scratch(context, {slices, radios[0], radios[2]},
                                                       *options.stripes)
                               : 0;
    };
    SinogramReport report = write_sinograms(feed, output, step);
    if (build.halftomo) {
        sino::warn_about_stitch(context, {angles, radios[2]}, stitch);
        report.stitched_axis = sino::stitched_axis(radios[2], stitch);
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

SinogramReport project_slices(const Context& context, const std::filesystem::path& input,
                              const std::filesystem::path& output,
                              const ProjectSlicesOptions& options) {
    const JobFiles files(options.write.overwrite);
    const StoredArray stored = open_array(input, {.role = Role::stack});
    const Reader slices = as_frame_stack(stored.name, stored.reader).frames.as(DType::f32);
    SinogramReport report{.shape = sino::project_shape(slices.shape(), options.project)};
    const NewArray file = create_array(
        output, {DType::f32, report.shape},
        {.role = Role::stack, .metadata = {.tags = {{stack_tag::axes, sinogram_axes}}}});
    runtime::stream(context, slices, file.writer,
                    {.grain = {1},
                     .scratch_bytes = slices.bytes(),
                     .memory = options.memory,
                     .progress = &options.progress},
                    [&](const Array& in, const Array& out, const Section& /*section*/) {
                        sino::project_into(context, in, out, options.project);
                        ++report.slabs;
                    });
    file.commit();
    return report;
}

} // namespace powertrain::io
