#include <powertrain/io/raster_file.hpp>

#include "io/gdal/raster_array.hpp"
#include "io/gdal/raster_reader.hpp"
#include "io/raster_formats.hpp"
#include "support/features.hpp"
#include "support/require.hpp"

namespace powertrain::io {

Raster read_raster(const std::filesystem::path& path,
                   [[maybe_unused]] const ReadRasterOptions& options) {
    if constexpr (features::gdal) {
        const StoredArray array = gdal::open_raster(path, options.level);
        array.raster->require_whole_fits();
        return {array.reader.read_all(), array.metadata, array.raster->levels(),
                array.mask ? std::optional(array.mask->read_all()) : std::nullopt};
    } else {
        features::throw_missing("gdal", path.string());
    }
}

void write_raster(const std::filesystem::path& path, const HostView& pixels,
                  const RasterMetadata& metadata, const TiffOptions& options,
                  const WriteOptions& write, const std::optional<HostView>& mask) {
    require(pixels.rank() == 2 || pixels.rank() == 3,
            "write_raster: expected (H, W) or (H, W, bands), got ", pixels.shape());
    require_not_empty("write_raster: the array", pixels);
    if (mask) {
        require_layout("write_raster: the mask", *mask, DType::u8,
                       {pixels.extent(0), pixels.extent(1)});
    }
    const JobFiles job(write.overwrite);
    const NewArray file = tiff_format().create(
        path, pixels, {.metadata = metadata, .tiff = options, .mask = mask.has_value()});
    file.writer.write_all(pixels);
    if (mask && file.mask) {
        file.mask->write_all(*mask);
    }
    file.commit();
}

} // namespace powertrain::io
