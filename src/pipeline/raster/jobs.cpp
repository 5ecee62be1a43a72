#include <powertrain/io/raster.hpp>

#include <algorithm>
#include <cmath>

#include "imaging/raster_batch.hpp"
#include "io/raster_formats.hpp"
#include "io/raster_metadata.hpp"
#include "pipeline/raster/input.hpp"
#include "pipeline/raster/stream.hpp"
#include "support/features.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

using namespace pipeline::raster;

/// As GDAL chooses them: until one tile holds a level, and with sides rounded down if `stretches`.
std::vector<Shape> cog_levels(const Shape& base, std::size_t tile, bool stretches) {
    const auto half = [&](std::size_t side) {
        return stretches ? std::max<std::size_t>(side / 2, 1) : ceil_div(side, 2);
    };
    std::vector<Shape> levels{base};
    for (Size size = imaging::raster_size("pyramid", base);
         std::max(size.width, size.height) > std::max<std::size_t>(tile, 1);) {
        size = {half(size.width), half(size.height)};
        levels.push_back(imaging::with_size(base, size));
    }
    return levels;
}

/// What the three jobs share: an open input, and the output as far as the input decides it.
class RasterJob {
public:
    /// `levels_of_it` and `nodata` are as for open_input.
    template <class Options>
    RasterJob(const Context& context, const std::filesystem::path& input,
              const std::filesystem::path& output, const Options& options,
              std::optional<double> nodata, bool levels_of_it = false)
        : files_(options.write.overwrite),
          context_(context), stream_{.output =
                                         output.has_filename() ? output : output.parent_path(),
                                     .memory = options.memory,
                                     .progress = options.progress},
          input_(open_input(input, stream_.output, levels_of_it, nodata)),
          size_(imaging::raster_size(input_.name, input_.reader.shape())),
          content_{input_.reader.dtype(),   {input_.reader.shape()}, input_.metadata, options.tiff,
                   input_.mask.has_value(), input_.raster,           input_.kinship} {
        // Colours that are stored multiplied by alpha have their weight already.
        const bool weighted =
            input_.kinship != gdal::Kinship::derived && input_.raster->storage().premultiplied;
        stream_.arithmetic = {.alpha = weighted ? std::nullopt : alpha_band(input_.metadata),
                              .skips_nan = !input_.plain};
    }

    void turn_by(TransformOptions options) {
        RasterMetadata& metadata = content_.metadata;
        options.nodata = metadata.nodata;
        if (has_classes() && options.interpolation == Sampling::linear) {
            options.interpolation = Sampling::nearest;
        }
        const imaging::TransformPlan& plan = plan_.emplace(size_, content_.dtype, options);
        stream_.turn = &plan;
        content_.levels = {imaging::with_size(input_.reader.shape(), plan.canvas)};
        metadata = relocated(metadata, transform_geotransform(same_grid, size_, options));
        if (plan.fill >= std::ldexp(1, static_cast<int>(metadata.bits))) {
            metadata.bits = 0;
        }
        require(has_place(metadata) || !has_place(input_.metadata) ||
                    !is_tiff_output(stream_.output),
                input_.name, ": only RPCs or geolocation arrays place it, and those cannot be ",
                "turned; put it on a map first, as gdalwarp does");
    }

    RasterReport write_turned() { return write(image_sink(stream_.output, content_, 0), 0); }

    RasterReport write_half(const DownsampleOptions& options) {
        halve_with("downsample", options);
        content_.levels.push_back(downsample_shape(content_.levels[0]));
        return write(image_sink(stream_.output, content_, 1), 1);
    }

    RasterReport write_pyramid(const PyramidOptions& options, LevelFormat level_format) {
        const std::filesystem::path& output = stream_.output;
        require(!content_.options.cog || (is_tiff_output(output) && !names_overviews(output)),
                output.string(), ": a COG must end in .tif");
        halve_with("pyramid", {options.rounding, options.nodata, options.reduction});
        stream_.arithmetic.stretches = is_tiff_output(output) && !input_.plain;
        const Shape base = content_.levels[0];
        content_.levels = content_.options.cog && !options.min_size
                              ? cog_levels(base, cog_tile_size(), stream_.arithmetic.stretches)
                              : pyramid_shapes(base, options);
        if (!is_tiff_output(output)) {
            return write(folder_sink(output, content_, level_format), 0);
        }
        if (!names_overviews(output)) {
            return write(tiff_sink(output, content_, 0), 0);
        }
        require(content_.levels.size() > 1, output.string(), ": there is no level beyond ", base,
                " to store; lower the minimum size");
        return write(tiff_sink(output, content_, 1), 1);
    }

private:
    [[nodiscard]] bool has_classes() const {
        return input_.raster && input_.raster->storage().classes;
    }

    [[nodiscard]] std::size_t cog_tile_size() const {
        if constexpr (features::gdal) {
            return gdal::tile_size_for(content_);
        } else {
            features::throw_missing("gdal", stream_.output.string());
        }
    }

    void halve_with(std::string_view operation, DownsampleOptions options) {
        std::optional<double>& nodata = content_.metadata.nodata;
        nodata = options.nodata = options.nodata ? options.nodata : nodata;
        imaging::sample_bits(operation, "nodata", content_.dtype, nodata.value_or(0));
        options.reduction = has_classes() ? Reduction::mode : options.reduction;
        stream_.arithmetic.halving = options;
    }

    RasterReport write(const Sink& sink, std::size_t first_level) {
        for (const Shape& shape : content_.levels) {
            stream_.sizes.push_back(imaging::raster_size(input_.name, shape));
        }
        const auto as_batch = [](const Reader& image) {
            return image.reshape(imaging::nhwc_shape(image.shape()));
        };
        Source source{as_batch(input_.reader)};
        source.decodes_whole_rows = input_.raster && input_.raster->decodes_whole_rows();
        if (input_.mask) {
            source.mask = as_batch(*input_.mask);
            if (std::none_of(sink.targets.begin(), sink.targets.end(),
                             [](const Target& target) { return target.layer == Layer::mask; })) {
                context_.warn(concat(stream_.output.string(), ": an array has no mask, so it does ",
                                     "not show which pixels are valid; a .tif would"));
            }
        }
        return {content_.dtype,
                {content_.levels.begin() + static_cast<std::ptrdiff_t>(first_level),
                 content_.levels.end()},
                stream_levels(context_, source, sink, stream_)};
    }

    JobFiles files_;
    const Context& context_;
    StreamOptions stream_;
    Input input_;
    Size size_;
    Content content_;
    std::optional<imaging::TransformPlan> plan_;
};

} // namespace

RasterReport downsample_raster(const Context& context, const std::filesystem::path& input,
                               const std::filesystem::path& output,
                               const DownsampleRasterOptions& options) {
    return RasterJob(context, input, output, options, options.downsample.nodata)
        .write_half(options.downsample);
}

RasterReport build_pyramid(const Context& context, const std::filesystem::path& input,
                           const std::filesystem::path& output,
                           const BuildPyramidOptions& options) {
    return RasterJob(context, input, output, options, options.pyramid.nodata, true)
        .write_pyramid(options.pyramid, options.level_format);
}

RasterReport transform_raster(const Context& context, const std::filesystem::path& input,
                              const std::filesystem::path& output,
                              const TransformRasterOptions& options) {
    RasterJob job(context, input, output, options, options.transform.nodata);
    job.turn_by(options.transform);
    return options.pyramid ? job.write_pyramid(*options.pyramid, options.level_format)
                           : job.write_turned();
}

} // namespace powertrain::io
