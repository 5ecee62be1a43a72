#pragma once

#include <filesystem>
#include <vector>

// GDAL lays the files beside a raster over it: overviews, a mask, nodata, a place on the ground.
namespace powertrain::io::gdal {

/// Those that would be taken for a new TIFF's, though they belong to an earlier one of its name.
/// Throws unless they may go.
std::vector<std::filesystem::path> stale_side_files(const std::filesystem::path& tiff);

/// The external overviews of a raster, and what lies beside those.
std::vector<std::filesystem::path> overview_files(const std::filesystem::path& raster);

/// Throws if one stays.
void remove_side_files(const std::vector<std::filesystem::path>& files);

} // namespace powertrain::io::gdal
