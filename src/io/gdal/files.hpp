#pragma once

#include <filesystem>
#include <vector>

#include "io/gdal/dataset.hpp"

namespace powertrain::io::gdal {

/// Every file on disk that a raster or vector dataset reads: itself, its side files, the archive
/// that it lies in, and the same for a VRT's sources at any depth. Each is noted as an input.
std::vector<std::filesystem::path> note_files_behind(const Dataset& dataset);

} // namespace powertrain::io::gdal
