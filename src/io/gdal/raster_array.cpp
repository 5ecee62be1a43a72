#include "io/gdal/raster_array.hpp"

#include <memory>

#include "io/gdal/api.hpp"
#include "io/gdal/geotiff_writer.hpp"
#include "io/gdal/raster_reader.hpp"
#include "support/require.hpp"

namespace powertrain::io::gdal {

bool is_raster(const std::filesystem::path& path) {
    if (!is_available()) {
        return false;
    }
    const ErrorTrap quiet(path.string());
    return GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr;
}

StoredArray open_raster(const std::filesystem::path& path, std::size_t level) {
    const auto file = std::make_shared<const RasterReader>(path, level);
    const RasterStorage& storage = file->storage();
    const Shape& shape = file->shape();
    const void* const strand = storage.is_tiff ? nullptr : file.get();
    const Reader bands(
        file->dtype(), shape,
        [file](const Shape& origin, const MutableHostView& out) { file->read(origin, out); },
        {{storage.block_height, storage.block_width, storage.interleaved ? shape[2] : 1}, strand});
    StoredArray array{.reader = shape[2] == 1 ? bands.reshape({shape[0], shape[1]}) : bands,
                      .metadata = file->metadata()};
    if (file->has_mask()) {
        array.mask = Reader(DType::u8, {shape[0], shape[1]},
                            [file](const Shape& origin, const MutableHostView& out) {
                                file->read_mask(origin, out);
                            },
                            {{storage.block_height, storage.block_width}, strand});
    }
    return array;
}

NewArray create_geotiff(const std::filesystem::path& path, const ArrayLayout& layout,
                        const CreateOptions& options) {
    require(layout.rank() == 2 || layout.rank() == 3, path.string(),
            ": a GeoTIFF takes (H, W) or (H, W, bands), not ", layout.shape());
    require_not_empty(path.string() + ": the array", layout);
    const Shape shape{layout.extent(0), layout.extent(1),
                      layout.rank() == 3 ? layout.extent(2) : 1};
    const auto file = std::make_shared<GeoTiffWriter>(path, layout.dtype(), shape, options.metadata,
                                                      options.tiff);
    const Writer bands(
        layout.dtype(), shape,
        [file](const Shape& origin, const HostView& part) { file->write(0, origin, part); },
        {{file->tile_size(), file->tile_size(), shape[2]}, file.get()});
    return {.writer = bands.reshape(layout.shape()), .commit = [file] { file->commit(); }};
}

} // namespace powertrain::io::gdal
