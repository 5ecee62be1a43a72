#pragma once

#include <filesystem>
#include <optional>

#include <powertrain/io/raster.hpp>

#include "io/formats.hpp"
#include "io/gdal/tiff_description.hpp"

namespace powertrain::pipeline::raster {

/// A job's input, opened as its output needs it.
struct Input : io::StoredArray {
    /// It declares nothing about its samples, so it gets the arithmetic of the array operations.
    bool plain = false;
    /// What a TIFF is to `raster`, if its level 0 has just these pixels.
    io::gdal::Kinship kinship = io::gdal::Kinship::derived;
};

/// `levels_of_it` says that the output is the input's own pyramid. `nodata` overrules the file's.
/// Refuses an input that the output would misrepresent.
Input open_input(const std::filesystem::path& path, const std::filesystem::path& output,
                 bool levels_of_it, std::optional<double> nodata);

/// Whether an output of this name is one TIFF, of a raster or of its overviews.
bool is_tiff_output(const std::filesystem::path& output);

} // namespace powertrain::pipeline::raster
