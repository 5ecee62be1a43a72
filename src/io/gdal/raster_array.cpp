#include "io/gdal/raster_array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "io/gdal/api.hpp"
#include "io/gdal/geotiff_writer.hpp"
#include "io/gdal/raster_reader.hpp"
#include "io/raster_metadata.hpp"
#include "support/require.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::io::gdal {
namespace {

Reader mirrored(const Reader& image, std::size_t axis) {
    const auto read = [=](Shape origin, const MutableHostView& out) {
        origin[axis] = image.extent(axis) - origin[axis] - out.extent(axis);
        Strides backwards = out.strides();
        backwards[axis] = -backwards[axis];
        image.read(origin, {out.select(axis, out.extent(axis) - 1).data(),
                            ArrayLayout(out.dtype(), out.shape(), backwards)});
    };
    return {image.dtype(), image.shape(), read, image.storage()};
}

Reader upright_view(Reader image, std::size_t orientation) {
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
        image = mirrored(image, 0);
    }
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
        image = mirrored(image, 1);
    }
    return orientation >= 5 ? image.swap_axes(0, 1) : image;
}

template <class T>
void divide_by_alpha(std::span<T> samples, std::size_t bands, std::size_t alpha) {
    constexpr double opaque =
        std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1;
    for (std::size_t first = 0; first < samples.size(); first += bands) {
        const auto share = static_cast<double>(samples[first + alpha]) / opaque;
        for (T& colour : samples.subspan(first, share > 0 ? alpha : 0)) {
            const double straight = static_cast<double>(colour) / share;
            colour = static_cast<T>(std::is_integral_v<T> ? std::min(std::round(straight), opaque)
                                                          : straight);
        }
    }
}

Reader with_straight_alpha(const Reader& image, std::size_t alpha) {
    const auto read = [=](const Shape& origin, const MutableHostView& out) {
        const HostArray pixels(image.dtype(), {out.extent(0), out.extent(1), image.extent(2)});
        image.read({origin[0], origin[1], 0}, pixels);
        visit_dtype(image.dtype(), [&]<class T>(T) {
            if constexpr (std::is_floating_point_v<T> || (std::is_unsigned_v<T> && sizeof(T) < 8)) {
                divide_by_alpha(pixels.values<T>(), image.extent(2), alpha);
            }
        });
        copy_into(pixels.slice(2, origin[2], origin[2] + out.extent(2)), out);
    };
    return {image.dtype(), image.shape(), read, image.storage()};
}

} // namespace

bool is_raster(const std::filesystem::path& path) {
    if (!is_available()) {
        return false;
    }
    const ErrorTrap quiet(path.string());
    return GDALIdentifyDriverEx(path.string().c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr;
}

bool has_several_pages(const std::filesystem::path& tiff) {
    return StoredTiff(tiff).has_more_pages();
}

StoredArray as_stored(const std::shared_ptr<const RasterReader>& file) {
    const RasterStorage& storage = file->storage();
    const Shape& shape = file->shape();
    const void* const strand = storage.random_access ? nullptr : file.get();
    const Reader bands(
        file->dtype(), shape,
        [file](const Shape& origin, const MutableHostView& out) { file->read(origin, out); },
        {{storage.block_height, storage.block_width, storage.interleaved ? shape[2] : 1}, strand});
    StoredArray array{.reader = shape[2] == 1 ? bands.reshape({shape[0], shape[1]}) : bands,
                      .name = file->path().string(),
                      .metadata = file->metadata(),
                      .raster = file};
    if (file->has_mask()) {
        array.mask = Reader(DType::u8, {shape[0], shape[1]},
                            [file](const Shape& origin, const MutableHostView& out) {
                                file->read_mask(origin, out);
                            },
                            {{storage.block_height, storage.block_width}, strand});
    }
    return array;
}

StoredArray open_raster(const std::filesystem::path& path, std::size_t level) {
    StoredArray array = as_stored(std::make_shared<const RasterReader>(path, level));
    const std::optional<std::size_t> alpha = alpha_band(array.metadata);
    if (alpha && array.raster->storage().premultiplied) {
        array.reader = with_straight_alpha(array.reader, *alpha);
    }
    array.reader = upright_view(array.reader, array.raster->orientation());
    if (array.mask) {
        array.mask = upright_view(*array.mask, array.raster->orientation());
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
    const auto file = std::make_shared<GeoTiffWriter>(path, TiffContent{layout.dtype(),
                                                                        {shape},
                                                                        options.metadata,
                                                                        options.tiff,
                                                                        options.mask,
                                                                        options.original});
    NewArray array{.writer = layer_writer(file, 0, Layer::pixels).reshape(layout.shape()),
                   .commit = [file] { file->commit(); }};
    if (options.mask) {
        array.mask = layer_writer(file, 0, Layer::mask).reshape({shape[0], shape[1]});
    }
    return array;
}

} // namespace powertrain::io::gdal
