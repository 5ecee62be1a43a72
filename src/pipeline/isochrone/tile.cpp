#include "pipeline/isochrone/tile.hpp"

#include <limits>
#include <type_traits>
#include <utility>

#include "io/gdal/raster_reader.hpp"
#include "io/npy_stream.hpp"
#include "isochrone/id_band.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::size_t id_bands = 2;

/// Room for (B + 2, H, W), once the header has proved sound.
HostArray allocate_planes(DType dtype, const Shape& shape) {
    require(shape.rank() == 3 && shape.size() > 0,
            "expected (B + 2, H, W), the data bands and then the cell and pivot ids, got ", shape);
    require(shape[0] > id_bands, "it has ", shape[0], shape[0] == 1 ? " band" : " bands",
            ", but needs at least one data band, then the cell ids, then the pivot ids");
    require(shape[0] <= max_bands + id_bands && shape[1] * shape[2] <= max_cells &&
                shape.size() * size_of(dtype) <= io::gdal::max_whole_raster_bytes,
            "a raster of ", shape, " is past the limits of ", max_bands, " data bands, ", max_cells,
            " cells and ", format_bytes(io::gdal::max_whole_raster_bytes));
    return {dtype, shape};
}

std::pair<HostArray, io::RasterMetadata> read_planes(const std::filesystem::path& path) {
    if (extension_of(path) == ".npy") {
        const io::NpyReader reader(path);
        const HostArray planes = allocate_planes(reader.dtype(), reader.shape());
        reader.read({0, 0, 0}, planes);
        return {planes, {}};
    }
    require(extension_of(path) != ".npz", "the raster comes first and the lists second");
    if constexpr (features::gdal) {
        const io::gdal::RasterReader reader(path);
        const Shape& shape = reader.shape();
        const HostArray planes = allocate_planes(reader.dtype(), {shape[2], shape[0], shape[1]});
        reader.read({0, 0, 0}, planes.swap_axes(0, 1).swap_axes(1, 2));
        return {planes, reader.metadata()};
    } else {
        features::throw_missing("gdal", path.string());
    }
}

/// Nodata is found in the file's own type, since rounding to f32 could make other values equal it.
HostArray data_bands(const HostView& planes, std::optional<double> nodata) {
    HostArray bands(DType::f32, {planes.extent(0) - id_bands, planes.extent(1), planes.extent(2)});
    visit_dtype(planes.dtype(), [&]<class T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            parallel_for(bands.extent(0), [&](std::size_t band) {
                float* out = bands.select(0, band).values<float>().data();
                for (const T value : planes.select(0, band).values<T>()) {
                    *out++ = is_nodata(value, nodata) ? std::numeric_limits<float>::quiet_NaN()
                                                      : static_cast<float>(value);
                }
            });
        }
    });
    return bands;
}

} // namespace

Tile read_tile(const Context& context, const std::filesystem::path& path,
               std::optional<double> nodata) {
    return blaming(path, [&] {
        auto [planes, metadata] = read_planes(path);
        nodata = nodata ? nodata : metadata.nodata;
        const std::size_t bands = planes.extent(0) - id_bands;
        const Grid grid(context, planes.select(0, bands), planes.select(0, bands + 1), nodata);
        return Tile{path, data_bands(planes, nodata), grid, std::move(metadata)};
    });
}

bool names_tiff(const std::filesystem::path& path) {
    return extension_of(path) == ".tif" || extension_of(path) == ".tiff";
}

} // namespace powertrain::isochrone
