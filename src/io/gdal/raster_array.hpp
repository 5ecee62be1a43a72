#pragma once

#include "io/formats.hpp"

// The functions of the table's rows for rasters.
namespace powertrain::io::gdal {

/// Whether some driver takes the file for a raster. False if GDAL cannot be loaded.
bool is_raster(const std::filesystem::path& path);

bool has_several_pages(const std::filesystem::path& tiff);

/// (H, W) for one band, else (H, W, bands), as it is meant to be seen: upright, and with colours
/// that are not multiplied by alpha.
StoredArray open_raster(const std::filesystem::path& path, std::size_t level = 0);

/// The same as the file stores it.
StoredArray as_stored(const std::shared_ptr<const RasterReader>& file);

NewArray create_geotiff(const std::filesystem::path& path, const ArrayLayout& layout,
                        const CreateOptions& options);

} // namespace powertrain::io::gdal
