#include <powertrain/io/raster_file.hpp>

#include "io/gdal/geotiff_writer.hpp"
#include "io/gdal/raster_reader.hpp"
#include "support/features.hpp"
#include "support/require.hpp"

namespace powertrain::io {

Raster read_raster(const std::filesystem::path& path,
                   [[maybe_unused]] const ReadRasterOptions& options) {
    if constexpr (features::gdal) {
        const gdal::RasterReader reader(path, options.level);
        return {reader.read_all(), reader.metadata(), reader.levels()};
    } else {
        features::throw_missing("gdal", path.string());
    }
}

void write_raster(const std::filesystem::path& path, const HostView& pixels,
                  [[maybe_unused]] const RasterMetadata& metadata,
                  [[maybe_unused]] const TiffOptions& options) {
    require(pixels.rank() == 2 || pixels.rank() == 3,
            "write_raster: expected (H, W) or (H, W, bands), got ", pixels.shape());
    require_not_empty("write_raster: the array", pixels);
    if constexpr (features::gdal) {
        const std::size_t bands = pixels.rank() == 3 ? pixels.extent(2) : 1;
        const Shape shape{pixels.extent(0), pixels.extent(1), bands};
        gdal::GeoTiffWriter writer(path, pixels.dtype(), shape, metadata, options);
        writer.write(0, {0, 0, 0}, pixels.reshape(shape));
        writer.commit();
    } else {
        features::throw_missing("gdal", path.string());
    }
}

} // namespace powertrain::io
