#include <powertrain/io/raster.hpp>

#include <cmath>

#include "imaging/raster_batch.hpp"
#include "io/gdal/geotiff_writer.hpp"
#include "pipeline/raster/stream.hpp"
#include "support/features.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

using namespace pipeline::raster;

/// What the three jobs share: an open input, and the output as far as the input decides it.
struct RasterJob {
    template <class Options>
    RasterJob(const Context& job_context, const std::filesystem::path& input,
              const std::filesystem::path& output, const Options& options,
              std::optional<double> nodata, std::optional<double> fill = {})
        : context(job_context),
          source(open_source(input)), stream{.output = output.has_filename() ? output
                                                                             : output.parent_path(),
                                             .memory = options.memory,
                                             .progress = options.progress,
                                             .commit_share = options.tiff.cog ? 0.7 : 0} {
        size = imaging::raster_size(input.string(), source.shape);
        const std::optional<double> own = source.metadata.nodata;
        keeps_nodata = !nodata || nodata == own || (own && std::isnan(*own) && std::isnan(*nodata));
        source.metadata.nodata = nodata ? nodata : own;
        choose_working_dtype(context, input, source, fill);
        content = {source.dtype, {source.shape}, source.metadata, options.tiff};
        if constexpr (features::gdal) {
            if (source.reader) {
                content.tiff = gdal::GeoTiffWriter::inherit(*source.reader, options.tiff);
                const std::vector<std::string> extras = source.reader->extras();
                if (!extras.empty() && !is_overview_path(output)) {
                    context.warn(concat(input.string(), ": the output will lack its ",
                                        join(extras, " and ")));
                }
            }
        }
    }

    [[nodiscard]] bool has_palette() const { return !source.metadata.palette.empty(); }

    void halve_with(std::string_view operation, MeanRounding rounding, Reduction reduction) {
        const std::optional<double> nodata = content.metadata.nodata;
        imaging::sample_bits(operation, "nodata", source.dtype, nodata.value_or(0));
        stream.halving = {rounding, nodata, has_palette() ? Reduction::mode : reduction};
    }

    RasterReport write_pyramid(const PyramidOptions& options, LevelFormat level_format) {
        halve_with("pyramid", options.rounding, options.reduction);
        content.shapes = pyramid_shapes(content.shapes[0], options);
        const bool unchanged = source.reader && stream.turn == nullptr && keeps_nodata &&
                               source.reader->dtype() == source.dtype;
        return write(pyramid_sink(stream.output, content, level_format,
                                  unchanged ? source.reader.get() : nullptr),
                     is_overview_path(stream.output) ? 1 : 0);
    }

    RasterReport write_last_level() {
        const std::size_t level = content.shapes.size() - 1;
        return write(image_sink(stream.output, content, level), level);
    }

    RasterReport write(const Sink& sink, std::size_t first_level) {
        stream.levels = content.shapes.size();
        return {content.dtype,
                {content.shapes.begin() + static_cast<std::ptrdiff_t>(first_level),
                 content.shapes.end()},
                stream_levels(context, source, sink, stream)};
    }

    const Context& context;
    Source source;
    StreamOptions stream;
    Size size;
    bool keeps_nodata = true;
    Content content;
};

} // namespace

RasterReport downsample_raster(const Context& context, const std::filesystem::path& input,
                               const std::filesystem::path& output,
                               const DownsampleRasterOptions& options) {
    RasterJob job(context, input, output, options, options.downsample.nodata);
    job.halve_with("downsample", options.downsample.rounding, options.downsample.reduction);
    job.content.shapes.push_back(downsample_shape(job.source.shape));
    return job.write_last_level();
}

RasterReport build_pyramid(const Context& context, const std::filesystem::path& input,
                           const std::filesystem::path& output,
                           const BuildPyramidOptions& options) {
    return RasterJob(context, input, output, options, options.pyramid.nodata)
        .write_pyramid(options.pyramid, options.level_format);
}

RasterReport transform_raster(const Context& context, const std::filesystem::path& input,
                              const std::filesystem::path& output,
                              const TransformRasterOptions& options) {
    TransformOptions turn = options.transform;
    RasterJob job(context, input, output, options, turn.nodata, turn.fill);
    turn.nodata = job.source.metadata.nodata;
    if (job.has_palette() && turn.interpolation == Sampling::linear) {
        turn.interpolation = Sampling::nearest;
    }
    const imaging::TransformPlan plan(job.size, job.source.dtype, turn);
    job.stream.turn = &plan;
    job.content.shapes = {imaging::with_size(job.source.shape, plan.canvas)};
    RasterMetadata& metadata = job.content.metadata;
    if (metadata.geotransform) {
        metadata.geotransform = transform_geotransform(*metadata.geotransform, job.size, turn);
    }
    if (!options.pyramid) {
        return job.write_last_level();
    }
    metadata.nodata = options.pyramid->nodata ? options.pyramid->nodata : metadata.nodata;
    return job.write_pyramid(*options.pyramid, options.level_format);
}

} // namespace powertrain::io
