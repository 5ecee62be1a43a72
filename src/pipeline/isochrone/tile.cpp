#include "pipeline/isochrone/tile.hpp"

#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

#include "io/gdal/raster_array.hpp"
#include "io/gdal/raster_reader.hpp"
#include "io/npz_stream.hpp"
#include "isochrone/id_index.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::isochrone {
namespace {

void require_planes(DType dtype, const Shape& shape, std::size_t id_bands) {
    require(shape.rank() == 3 && shape.size() > 0,
            id_bands == 0
                ? "expected (B, H, W)"
                : "expected (B + 2, H, W), the data bands and then the cell and pivot ids",
            ", got ", shape);
    require(shape[0] > id_bands, "it has ", shape[0], shape[0] == 1 ? " band" : " bands",
            ", but needs at least one data band, then the cell ids, then the pivot ids; for data "
            "alone, give --no-ids");
    require(shape[0] <= max_bands + id_bands && shape[1] * shape[2] <= max_cells &&
                shape.size() * size_of(dtype) <= io::gdal::max_whole_raster_bytes,
            "a raster of ", shape, " is past the limits of ", max_bands, " data bands, ", max_cells,
            " cells and ", format_bytes(io::gdal::max_whole_raster_bytes));
}

/// (bands, H, W) in the file's type.
HostArray read_planes(const io::StoredArray& file, std::size_t id_bands) {
    const Shape& shape = file.reader.shape();
    if (file.format == &io::npy_format()) {
        require_planes(file.reader.dtype(), shape, id_bands);
        return file.reader.read_all();
    }
    require_planes(file.reader.dtype(), {shape[2], shape[0], shape[1]}, id_bands);
    HostArray planes(file.reader.dtype(), {shape[2], shape[0], shape[1]});
    Writer(planes.swap_axes(0, 1).swap_axes(1, 2)).write_all(file.reader.read_all());
    return planes;
}

/// Nodata is found in the file's own type, since rounding to f32 could make other values equal it.
HostArray data_bands(const HostView& planes, std::optional<double> nodata) {
    HostArray bands(DType::f32, planes.shape());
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

void blank_masked_cells(const HostArray& bands, const HostArray& mask) {
    const std::span<const std::uint8_t> valid = mask.values<std::uint8_t>();
    const std::span<float> values = bands.values<float>();
    for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = valid[at % valid.size()] != 0 ? values[at] : NAN;
    }
}

Grid numbered_grid(const Context& context, std::size_t height, std::size_t width) {
    std::vector<std::int32_t> ids(height * width);
    std::iota(ids.begin(), ids.end(), 0);
    const Array band = context.upload(ids, {height, width});
    return Grid::from_readers(context, band, band);
}

bool is_virtual_path(const std::filesystem::path& path) {
    std::error_code ignored;
    return features::gdal && !exists(path, ignored) &&
           (path.string().starts_with("/vsi") ||
            path.relative_path().string().find(':') != std::string::npos);
}

} // namespace

Tile read_tile(const Context& context, const std::filesystem::path& path,
               std::optional<double> nodata, bool no_ids) {
    return blaming(path, [&] {
        const io::Specimen specimen = specimen_of_input(path);
        const bool plain = io::npy_format().recognises(specimen);
        require(plain || !io::holds_numpy_array(specimen),
                "the raster comes first and the lists second");
        const io::StoredArray file = plain ? io::open_array(path) : open_map(path);
        const std::size_t id_bands = no_ids ? 0 : 2;
        const HostArray planes = read_planes(file, id_bands);
        nodata = nodata ? nodata : file.metadata.nodata;
        const std::size_t count = planes.extent(0) - id_bands;
        const Grid grid =
            no_ids ? numbered_grid(context, planes.extent(1), planes.extent(2))
                   : Grid(context, planes.select(0, count), planes.select(0, count + 1), nodata);
        const HostArray bands = data_bands(planes.slice(0, 0, count), nodata);
        if (file.mask) {
            blank_masked_cells(bands, file.mask->read_all());
        }
        return Tile{path, bands, grid, file.metadata};
    });
}

io::Specimen specimen_of_input(const std::filesystem::path& path) {
    return is_virtual_path(path) ? io::Specimen{path} : io::specimen_of(path);
}

bool is_tiff(const io::Specimen& specimen) {
    return io::output_format("a.tif", io::Role::image).recognises(specimen);
}

bool names_tiff(const std::filesystem::path& output) {
    return io::find_output_format(output, io::Role::image) ==
           &io::output_format("a.tif", io::Role::image);
}

io::StoredArray open_map(const std::filesystem::path& path) {
    io::StoredArray file;
    if (!is_virtual_path(path)) {
        file = io::open_array(path, {.role = io::Role::image});
    } else if constexpr (features::gdal) {
        file = io::gdal::open_raster(path);
    }
    if (file.reader.rank() == 2) {
        file.reader = file.reader.reshape({file.reader.extent(0), file.reader.extent(1), 1});
    }
    return file;
}

} // namespace powertrain::isochrone
