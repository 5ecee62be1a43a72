#pragma once

#include <filesystem>

#include "io/formats.hpp"

namespace powertrain::io {

inline const Format& tiff_format() {
    return raster_formats().front();
}

/// Whether it is no file, but a name such as NETCDF:file.nc:variable or /vsizip/a.zip/b.tif.
bool is_gdal_name(const std::filesystem::path& path);

/// Whether an output of this name is to hold GDAL's external overviews.
bool names_overviews(const std::filesystem::path& path);

} // namespace powertrain::io
