#include <powertrain/io/resize.hpp>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>

#include "imaging/resize_geometry.hpp"
#include "io/npy_stream.hpp"
#include "pipeline/imaging/resize_source.hpp"
#include "pipeline/imaging/resize_stream.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::io {
namespace {

bool names_tiff(const std::filesystem::path& path) {
    return extension_of(path) == ".tif" || extension_of(path) == ".tiff";
}

bool normalises(const ResizeOptions& options, std::size_t channels) {
    bool changes = options.scale != 1;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        changes = changes || options.mean[channel] != 0 || options.std[channel] != 1;
    }
    return changes;
}

/// Keeps every pixel's place on the ground, and what else still holds for the new samples.
RasterMetadata resized_metadata(RasterMetadata metadata, const Placement& placement,
                                bool same_values) {
    if (metadata.geotransform) {
        GeoTransform& ground = *metadata.geotransform;
        const auto step = [](std::size_t from, std::size_t to) {
            return static_cast<double>(from) / static_cast<double>(to);
        };
        for (const std::size_t origin : {0, 3}) {
            ground[origin + 1] *= step(placement.source.width, placement.inner.width);
            ground[origin + 2] *= step(placement.source.height, placement.inner.height);
            ground[origin] -= static_cast<double>(placement.left) * ground[origin + 1] +
                              static_cast<double>(placement.top) * ground[origin + 2];
        }
    }
    if (!same_values) {
        metadata.nodata.reset();
        metadata.bands.clear();
    }
    return metadata;
}

ResizeReport resize_one_picture(const Context& context, const std::filesystem::path& input,
                                const std::filesystem::path& output, const ResizeFileOptions& job) {
    const SourceInfo info = inspect_source(input, job.resize);
    const PixelFormat format = common_format(context, {&input, 1}, {&info, 1}, job);
    ResizeOptions options = job.resize;
    imaging::check_resize_options(options, format.dtype, format.channels);
    const bool to_array = extension_of(output) == ".npy";
    if (!to_array) {
        options.layout = Layout::hwc;
        if (options.dtype == DType::f32 && !normalises(options, format.channels)) {
            options.dtype = format.dtype;
        }
    }
    const Placement placement = resize_placement(info.size, options);
    const auto bytes_of = [&](Size size, DType dtype) {
        return size.width * size.height * format.channels * size_of(dtype);
    };
    require_picture_fits(context, bytes_of(info.size, format.dtype),
                         bytes_of(placement.output, options.dtype), job.memory);

    const Raster source = read_source(input, info, format);
    const HostArray result = resize(context, context.upload(source.pixels), options).download();
    if (to_array) {
        write_npy(output, result);
    } else if (names_tiff(output)) {
        const bool same_values = options.dtype == format.dtype && !options.swap_rb &&
                                 !normalises(options, format.channels);
        write_raster(output, result, resized_metadata(source.metadata, placement, same_values));
    } else {
        write_picture(output, result);
    }
    return {result.shape(), {input}, {placement}};
}

ResizeReport resize_array_batch(const Context& context, const NpyReader& reader,
                                const std::filesystem::path& input,
                                const std::filesystem::path& output,
                                const ResizeFileOptions& options) {
    require(extension_of(output) == ".npy", output.string(), ": the input is a batch, ",
            reader.shape(), ", so the output must be a .npy file");
    const imaging::PictureAxes axes = imaging::picture_axes(reader.shape());
    const DType dtype = resizable_type(reader.dtype(), options.resize);
    require(!options.rgb8 || PixelFormat{dtype, axes.channels} == PixelFormat{}, input.string(),
            ": an NHWC array is not converted to 8-bit RGB");
    imaging::check_resize_options(options.resize, dtype, axes.channels);

    const ResizeStream stream{
        resize_shape(reader.shape(), options.resize),
        [&](std::size_t) { return reader.shape().size() / axes.count * size_of(dtype); },
        [&](std::size_t begin, std::size_t end) {
            const HostArray block(
                dtype, imaging::batch_shape(end - begin, axes.size, axes.channels, Layout::hwc));
            reader.read({begin, 0, 0, 0}, block);
            return std::vector{block};
        },
        [&](const std::vector<HostArray>& blocks, const Array& out) {
            resize_into(context, context.upload(blocks[0]), out, options.resize);
        }};
    stream_to_npy(context, stream, output, options);
    return {stream.shape, {input}, {resize_placement(axes.size, options.resize)}};
}

} // namespace

ResizeReport resize_file(const Context& context, const std::filesystem::path& input,
                         const std::filesystem::path& output, const ResizeFileOptions& options) {
    imaging::check_resize_options(options.resize);
    require(extension_of(output) == ".npy" || is_picture_path(output) || names_tiff(output),
            output.string(), ": the output's name must end in .npy, .png, .jpg, .webp or .tif");
    const std::string extension = extension_of(input);
    std::error_code unknown;
    const bool folder = std::filesystem::is_directory(input, unknown);
    if (folder || extension == ".txt" || extension == ".lst") {
        std::vector<std::filesystem::path> inputs = list_pictures(input);
        // An earlier run may have left its result among the arrays.
        std::erase_if(inputs, [&](const std::filesystem::path& path) {
            return folder && extension_of(path) == ".npy" &&
                   std::filesystem::equivalent(path, output, unknown);
        });
        return resize_files(context, inputs, output, options);
    }
    if (extension == ".npy") {
        if (const NpyReader reader(input); reader.shape().rank() == 4) {
            return resize_array_batch(context, reader, input, output, options);
        }
    }
    return resize_one_picture(context, input, output, options);
}

} // namespace powertrain::io
