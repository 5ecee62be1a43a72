#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/isochrone.hpp>

#include "io/formats.hpp"

namespace powertrain::isochrone {

/// A raster that has been read and checked.
struct Tile {
    std::filesystem::path path;
    /// f32 (B, H, W), with NaN for nodata.
    HostArray bands;
    Grid grid;
    io::RasterMetadata metadata;
};

/// With `no_ids` every band is data, and the cells are numbered row by row.
Tile read_tile(const Context& context, const std::filesystem::path& path,
               std::optional<double> nodata, bool no_ids);

/// As io::specimen_of, but one of GDAL's virtual paths gives a specimen without content.
io::Specimen specimen_of_input(const std::filesystem::path& path);
bool is_tiff(const io::Specimen& specimen);
bool names_tiff(const std::filesystem::path& output);

/// A raster through the table of formats, as (H, W, bands) even if it has one band.
io::StoredArray open_map(const std::filesystem::path& path);

/// Runs `action`, and turns an InvalidArgument into a FileError about the file at fault.
template <class Action> auto blaming(const std::filesystem::path& path, const Action& action) {
    try {
        return action();
    } catch (const InvalidArgument& error) {
        constexpr std::string_view prefix = "isochrone: ";
        const std::string message = error.what();
        throw FileError(path.string(),
                        message.substr(message.starts_with(prefix) ? prefix.size() : 0));
    }
}

} // namespace powertrain::isochrone
