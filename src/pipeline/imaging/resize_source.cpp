#include "pipeline/imaging/resize_source.hpp"

#include <algorithm>
#include <cstdint>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>

#include "imaging/resize_geometry.hpp"
#include "io/gdal/raster_reader.hpp"
#include "io/npy_stream.hpp"
#include "io/picture_formats.hpp"
#include "support/features.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// GDAL reads .jfif too, but ignores its orientation.
bool names_picture(const std::filesystem::path& path) {
    return is_picture_path(path) || extension_of(path) == ".jfif";
}

std::size_t palette_channels(const RasterMetadata& metadata) {
    const auto opaque = [](const auto& colour) { return colour[3] == 255; };
    return std::all_of(metadata.palette.begin(), metadata.palette.end(), opaque) ? 3 : 4;
}

HostArray expand_palette(const Raster& raster) {
    const HostArray indices = HostArray::copy_of(raster.pixels, DType::u16);
    const auto& palette = raster.metadata.palette;
    const std::size_t channels = palette_channels(raster.metadata);
    HostArray colours =
        HostArray::zeros(DType::u8, {indices.extent(0), indices.extent(1), channels});
    auto* colour = static_cast<std::uint8_t*>(colours.data());
    for (const std::uint16_t index : indices.values<std::uint16_t>()) {
        if (index < palette.size()) {
            std::copy_n(palette[index].begin(), channels, colour);
        }
        colour += channels;
    }
    return colours;
}

SourceInfo describe_source(const std::filesystem::path& path, const Shape& shape, DType dtype) {
    if (shape.rank() == 4) {
        throw FileError(path.string(), concat("expected one picture, HW or HWC, but got ", shape));
    }
    try {
        const imaging::PictureAxes axes = imaging::picture_axes(shape);
        return {axes.size, {dtype, axes.channels}};
    } catch (const InvalidArgument& problem) {
        throw FileError(path.string(), problem.what());
    }
}

HostArray as_rgb(const HostArray& pixels) {
    const Shape plane{pixels.extent(0), pixels.extent(1)};
    const std::size_t channels = pixels.size() / plane.size();
    const HostArray source = pixels.reshape({plane[0], plane[1], channels});
    HostArray rgb(pixels.dtype(), {plane[0], plane[1], 3});
    for (std::size_t channel = 0; channel < 3; ++channel) {
        copy_into(source.select(2, channels < 3 ? 0 : channel), rgb.select(2, channel));
    }
    return rgb;
}

/// As OpenCV and libpng reduce 16 bits.
HostArray high_bytes(const HostArray& pixels) {
    HostArray bytes(DType::u8, pixels.shape());
    const auto samples = pixels.values<std::uint16_t>();
    std::transform(samples.begin(), samples.end(), bytes.values<std::uint8_t>().begin(),
                   [](std::uint16_t sample) { return static_cast<std::uint8_t>(sample >> 8U); });
    return bytes;
}

Raster read_as_stored(const std::filesystem::path& path, DType dtype) {
    if (names_picture(path)) {
        return {read_picture(path)};
    }
    if (extension_of(path) == ".npy") {
        return {read_npy(path, dtype)};
    }
    Raster raster = read_raster(path);
    if (!raster.metadata.palette.empty()) {
        raster.pixels = expand_palette(raster);
        raster.metadata = {.crs = raster.metadata.crs,
                           .geotransform = raster.metadata.geotransform};
    } else if (raster.pixels.dtype() != dtype) {
        raster.pixels = HostArray::copy_of(raster.pixels, dtype);
    }
    return raster;
}

} // namespace

DType resizable_type(DType stored, const ResizeOptions& options) {
    if (stored == DType::u8 || stored == DType::u16) {
        return stored;
    }
    // NumPy makes int64 of a list of small numbers. Reading refuses those that do not fit.
    const bool wants_bytes = options.rounding == ResizeRounding::opencv && !is_floating(stored);
    return wants_bytes ? DType::u8 : DType::f32;
}

SourceInfo inspect_source(const std::filesystem::path& path, const ResizeOptions& options) {
    if (names_picture(path)) {
        const Reader picture = open_picture(path);
        return describe_source(path, picture.shape(), picture.dtype());
    }
    if (extension_of(path) == ".npy") {
        const NpyReader reader(path);
        return describe_source(path, reader.shape(), resizable_type(reader.dtype(), options));
    }
    if constexpr (features::gdal) {
        const gdal::RasterReader reader(path);
        SourceInfo info =
            describe_source(path, reader.shape(), resizable_type(reader.dtype(), options));
        if (reader.metadata().palette.empty()) {
            info.has_nodata = reader.metadata().nodata.has_value();
        } else {
            info.format = {DType::u8, palette_channels(reader.metadata())};
        }
        return info;
    } else {
        features::throw_missing("gdal", path.string());
    }
}

PixelFormat common_format(const Context& context, std::span<const std::filesystem::path> paths,
                          std::span<const SourceInfo> infos, const ResizeFileOptions& options) {
    PixelFormat common = options.rgb8 ? PixelFormat{} : infos[0].format;
    for (std::size_t index = 0; index < infos.size(); ++index) {
        const PixelFormat format = infos[index].format;
        if ((format.dtype == DType::f32) != (common.dtype == DType::f32)) {
            throw FileError(paths[index].string(),
                            options.rgb8
                                ? "its samples are not 8 or 16 bits, so it has no 8-bit RGB form"
                                : concat("it is ", format.dtype, " and cannot share a batch with ",
                                         paths[0].string(), ", which is ", infos[0].format.dtype));
        }
        common.dtype = format.dtype == common.dtype ? common.dtype : DType::u8;
        common.channels = format.channels == common.channels ? common.channels : 3;
    }

    if (common.dtype == DType::u16 && options.resize.rounding == ResizeRounding::opencv &&
        options.resize.interpolation != Interpolation::nearest) {
        refuse(paths[0].string(),
               ": opencv rounding needs u8 input, not u16; --rgb8 cuts it to 8 bits, "
               "and --rounding float keeps all 16");
    }

    const auto warn_of = [&](std::string_view problem, const auto& affects) {
        const auto first = std::find_if(infos.begin(), infos.end(), affects);
        if (first != infos.end()) {
            const auto others = std::count_if(first + 1, infos.end(), affects);
            context.warn(concat(paths[first - infos.begin()].string(),
                                others > 0 ? concat(" and ", others, " more") : "", ": ", problem));
        }
    };
    warn_of("resize blends nodata like any other value", [&](const SourceInfo& info) {
        return info.has_nodata && options.resize.interpolation != Interpolation::nearest;
    });
    if (!options.rgb8) {
        warn_of("alpha is dropped to match the rest of the batch", [&](const SourceInfo& info) {
            return info.format.channels % 2 == 0 && common.channels == 3;
        });
        warn_of("16 bits are cut to 8 to match the rest of the batch",
                [&](const SourceInfo& info) { return info.format.dtype != common.dtype; });
    }
    return common;
}

Raster read_source(const std::filesystem::path& path, const SourceInfo& info, PixelFormat format) {
    Raster source = read_as_stored(path, info.format.dtype);
    const SourceInfo found = describe_source(path, source.pixels.shape(), source.pixels.dtype());
    if (found.size != info.size || found.format != info.format) {
        throw FileError(path.string(),
                        "the pixels do not match the header, or the file has changed");
    }
    if (format.dtype != info.format.dtype) {
        source.pixels = high_bytes(source.pixels);
        source.metadata.nodata.reset();
    }
    if (format.channels != info.format.channels) {
        source.pixels = as_rgb(source.pixels);
        source.metadata.bands.clear();
    }
    return source;
}

} // namespace powertrain::io
