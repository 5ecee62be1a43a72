#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/isochrone.hpp>

namespace powertrain::isochrone {

/// A raster that has been read and checked.
struct Tile {
    std::filesystem::path path;
    /// f32 (B, H, W), with NaN for nodata.
    HostArray bands;
    Grid grid;
    io::RasterMetadata metadata;
};

Tile read_tile(const Context& context, const std::filesystem::path& path,
               std::optional<double> nodata);

bool names_tiff(const std::filesystem::path& path);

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
