#pragma once

#include <filesystem>

#include <powertrain/progress.hpp>

#include "io/gdal/api.hpp"
#include "io/gdal/dataset.hpp"

namespace powertrain::io::gdal {

/// Copies a GeoTIFF, with just the overviews that it has, into the order of a Cloud Optimized one.
void copy_as_cog(const std::filesystem::path& from, const std::filesystem::path& to,
                 OptionList options, const Progress& progress, const ErrorTrap& trap);

} // namespace powertrain::io::gdal
