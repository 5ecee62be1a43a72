#include <powertrain/io/raster.hpp>

#include "python/binding.hpp"

namespace powertrain::python {

POWERTRAIN_ENUM(MeanRounding, nearest, truncate);
POWERTRAIN_ENUM(Reduction, mean, mode);
POWERTRAIN_ENUM(Canvas, automatic, same);
POWERTRAIN_ENUM(Sampling, linear, nearest, scatter);
POWERTRAIN_ENUM(io::Compression, none, deflate, lzw, zstd, jpeg);
POWERTRAIN_ENUM(io::LevelFormat, npy, tif, png, jpg, webp);

template <> struct Converter<std::variant<Canvas, Size>> {
    static std::variant<Canvas, Size> from(nb::handle value) {
        if (nb::isinstance<nb::str>(value)) {
            return from_python<Canvas>(value);
        }
        return from_python<Size>(value);
    }
};

template <> struct Converter<std::map<std::string, Tags>> {
    static std::map<std::string, Tags> from(nb::handle value) {
        std::map<std::string, Tags> domains;
        for (const nb::object& name : items_of(value.attr("keys")())) {
            domains[from_python<std::string>(name)] = from_python<Tags>(nb::object(value[name]));
        }
        return domains;
    }
    static nb::object to(const std::map<std::string, Tags>& domains) {
        nb::dict named;
        for (const auto& [name, tags] : domains) {
            named[to_python(name)] = to_python(tags);
        }
        return named;
    }
};

struct WriteRasterKeywords {
    io::TiffOptions tiff{};
    io::WriteOptions write{};
    std::optional<HostView> mask{};
};

POWERTRAIN_OPTIONS(DownsampleOptions, rounding, nodata, reduction);
POWERTRAIN_OPTIONS(PyramidOptions, min_size, rounding, nodata, reduction);
POWERTRAIN_OPTIONS(TransformOptions, angle, translate, canvas, interpolation, fill, nodata);
POWERTRAIN_RECORD(TransformPlacement, canvas, translate);

POWERTRAIN_OPTIONS(io::ReadRasterOptions, level);
POWERTRAIN_OPTIONS(io::TiffOptions, compression, tile_size, cog);
POWERTRAIN_OPTIONS(WriteRasterKeywords, tiff, write, mask);
POWERTRAIN_OPTIONS(io::DownsampleRasterOptions, downsample, tiff, memory, progress, write);
POWERTRAIN_OPTIONS(io::BuildPyramidOptions, pyramid, level_format, tiff, memory, progress, write);
POWERTRAIN_OPTIONS(io::TransformRasterOptions, transform, pyramid, level_format, tiff, memory,
                   progress, write);
POWERTRAIN_RECORD(io::RasterBand, description, colour, scale, offset, unit, tags);
POWERTRAIN_RECORD(io::ControlPoint, name, column, row, x, y, z);
POWERTRAIN_RECORD(io::RasterMetadata, crs, geotransform, nodata, bands, palette, tags, domains,
                  control_points, control_crs, epoch, bits);
POWERTRAIN_RECORD(io::Raster, pixels, metadata, levels, mask);
POWERTRAIN_RECORD(io::RasterReport, dtype, shapes, chunks);

void bind_raster(nb::module_& module) {
    expose(module, "downsample_shape", downsample_shape);
    expose(module, "downsample_into", downsample_into);
    expose(module, "pyramid_shapes", pyramid_shapes);
    expose(module, "pyramid", pyramid);
    expose(
        module, "pyramid_into",
        [](const Context& context, const Reader& image, std::span<const Writer> overviews,
           const DownsampleOptions& options) { pyramid_into(context, image, overviews, options); });
    expose(module, "transform_shape", transform_shape);
    expose(module, "transform_into", transform_into);
    expose(module, "transform_placement", transform_placement);
    expose(module, "transform_geotransform", transform_geotransform);

    expose(module, "read_raster", io::read_raster);
    expose(module, "write_raster",
           [](const std::filesystem::path& path, const HostView& pixels,
              const io::RasterMetadata& metadata, const WriteRasterKeywords& keywords) {
               io::write_raster(path, pixels, metadata, keywords.tiff, keywords.write,
                                keywords.mask);
           });
    expose(module, "downsample_raster", io::downsample_raster);
    expose(module, "build_pyramid", io::build_pyramid);
    expose(module, "transform_raster", io::transform_raster);
}

} // namespace powertrain::python
