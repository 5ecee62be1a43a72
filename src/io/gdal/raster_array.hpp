#pragma once

#include "io/formats.hpp"

// The functions of the table's rows for rasters.
namespace powertrain::io::gdal {

/// Whether some driver takes the file for a raster. False if GDAL cannot be loaded.
bool is_raster(const std::filesystem::path& path);

/// (H, W) for one band, else (H, W, bands).
StoredArray open_raster(const std::filesystem::path& path, std::size_t level = 0);

NewArray create_geotiff(const std::filesystem::path& path, const ArrayLayout& layout,
                        const CreateOptions& options);

} // namespace powertrain::io::gdal
