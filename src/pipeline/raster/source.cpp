#include "pipeline/raster/source.hpp"

#include <algorithm>

#include <powertrain/io/picture.hpp>

#include "imaging/raster_batch.hpp"
#include "io/npy_stream.hpp"
#include "pipeline/raster/chunk_grid.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::pipeline::raster {
namespace {

/// GDAL finds a picture's place on the ground in a file beside it.
bool has_world_file(const std::filesystem::path& path) {
    std::error_code ignored;
    for (const char* extension : {".wld", ".pgw", ".jgw", ".pngw", ".jpgw"}) {
        if (exists(std::filesystem::path(path).replace_extension(extension), ignored)) {
            return true;
        }
    }
    return std::filesystem::exists(path.string() + ".aux.xml", ignored);
}

Source picture_source(const std::filesystem::path& path) {
    Source source = memory_source(io::read_picture(path));
    const std::size_t channels = imaging::nhwc_shape(source.shape)[3];
    source.metadata.bands = {{.colour = "Gray"}};
    if (channels >= 3) {
        source.metadata.bands = {{.colour = "Red"}, {.colour = "Green"}, {.colour = "Blue"}};
    }
    source.metadata.bands.resize(channels, {.colour = "Alpha"});
    return source;
}

Source gdal_source(const std::filesystem::path& path) {
    if constexpr (features::gdal) {
        const auto reader = std::make_shared<const io::gdal::RasterReader>(path);
        const Shape& shape = reader->shape();
        if (!reader->metadata().palette.empty() && shape[2] > 1) {
            throw FileError(path.string(), "has a palette and several bands: expand it first");
        }
        return {.dtype = reader->dtype(),
                .shape = shape[2] == 1 ? Shape{shape[0], shape[1]} : shape,
                .read =
                    [reader](const Shape& origin, const MutableHostView& out) {
                        reader->read(to_file_axes(origin, 3), out.select(0, 0));
                    },
                .metadata = reader->metadata(),
                .decodes_whole_rows = reader->storage().block_width >= shape[1],
                .reader = reader};
    } else {
        features::throw_missing("gdal", path.string());
    }
}

struct ValueRange {
    double low = 0;
    double high = 0;

    void include(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    [[nodiscard]] bool within(double lowest, double highest) const {
        return low >= lowest && high <= highest;
    }
};

/// Of the samples that are not nodata.
ValueRange range_of(const Source& source) {
    const Shape whole = imaging::nhwc_shape(source.shape);
    constexpr std::size_t samples = std::size_t{1} << 20U;
    const std::size_t columns = std::clamp<std::size_t>(samples / whole[3], 1, whole[2]);
    const ChunkGrid grid{
        whole, {1, std::max<std::size_t>(samples / (columns * whole[3]), 1), columns, whole[3]}};
    ValueRange range;
    for (std::size_t chunk = 0; chunk < grid.count(); ++chunk) {
        const HostArray values(DType::f64, grid.extent(chunk));
        source.read(grid.origin(chunk), values);
        for (const double value : values.values<double>()) {
            range.include(value == source.metadata.nodata ? 0 : value);
        }
    }
    return range;
}

DType dtype_for_integers(const std::filesystem::path& path, const Source& source,
                         std::optional<double> fill) {
    ValueRange range = range_of(source);
    if (!range.within(-0x1p24, 0x1p24)) {
        throw FileError(path.string(),
                        concat("holds ", source.dtype, " values as far out as ",
                               fixed(range.high > -range.low ? range.high : range.low, 0),
                               ", which none of u8, u16, i16 and f32 holds exactly"));
    }
    range.include(source.metadata.nodata.value_or(0));
    range.include(fill.value_or(0));
    return range.within(0, UINT8_MAX)           ? DType::u8
           : range.within(0, UINT16_MAX)        ? DType::u16
           : range.within(INT16_MIN, INT16_MAX) ? DType::i16
                                                : DType::f32;
}

} // namespace

Source open_source(const std::filesystem::path& path) {
    if (extension_of(path) == ".npy") {
        return npy_source(path);
    }
    if (io::is_picture_path(path) && !(features::gdal && has_world_file(path))) {
        return picture_source(path);
    }
    return gdal_source(path);
}

Source npy_source(const std::filesystem::path& path) {
    const auto file = std::make_shared<const io::NpyReader>(path);
    return {file->dtype(), file->shape(), [file](const Shape& origin, const MutableHostView& out) {
                const std::size_t rank = file->shape().rank();
                file->read(to_file_axes(origin, rank),
                           out.reshape(to_file_axes(out.shape(), rank)));
            }};
}

Source memory_source(const HostArray& pixels) {
    return {pixels.dtype(), pixels.shape(),
            [whole = pixels.reshape(imaging::nhwc_shape(pixels.shape()))](
                const Shape& origin, const MutableHostView& out) {
                copy_into(block_of(whole, origin, out.shape()), out);
            }};
}

void choose_working_dtype(const Context& context, const std::filesystem::path& path, Source& source,
                          std::optional<double> fill) {
    const DType stored = source.dtype;
    if (!imaging::is_raster_dtype(stored)) {
        source.dtype = is_floating(stored) ? DType::f32 : dtype_for_integers(path, source, fill);
        context.warn(concat(path.string(), ": ", stored, " samples become ", source.dtype));
    }
    if (source.dtype == DType::f32 && source.metadata.nodata) {
        source.metadata.nodata = static_cast<float>(*source.metadata.nodata);
    }
}

MutableHostView block_of(MutableHostView whole, const Shape& origin, const Shape& extent) {
    for (std::size_t axis = 0; axis < origin.rank(); ++axis) {
        whole = whole.slice(axis, origin[axis], origin[axis] + extent[axis]);
    }
    return whole;
}

Shape to_file_axes(const Shape& index, std::size_t rank) {
    return rank == 4 ? index : Shape(std::span(index.begin() + 1, rank));
}

} // namespace powertrain::pipeline::raster
