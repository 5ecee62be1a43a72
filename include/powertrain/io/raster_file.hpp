#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/geotransform.hpp>
#include <powertrain/host_array.hpp>
#include <powertrain/io/write_options.hpp>

// Rasters through GDAL. In a build without it, the functions throw a FileError that says so.
namespace powertrain::io {

struct RasterBand {
    std::string description{};
    /// GDAL's name for the band's role: "Gray", "Red", "Alpha" and so on.
    std::string colour{};
    /// A sample stands for sample * scale + offset, in `unit`.
    double scale = 1;
    double offset = 0;
    std::string unit{};
    std::map<std::string, std::string> tags{};
};

/// The place `column`, `row`, counted from the raster's top left corner, lies at x, y, z.
struct ControlPoint {
    std::string name{};
    double column = 0;
    double row = 0;
    double x = 0;
    double y = 0;
    double z = 0;
};

/// What a raster says about its pixels.
struct RasterMetadata {
    /// Read as WKT; "EPSG:32618" and PROJ strings can be written too. Empty if there is none.
    std::string crs{};
    std::optional<GeoTransform> geotransform{};
    std::optional<double> nodata{};
    /// One for each band, or none.
    std::vector<RasterBand> bands{};
    /// Red, green, blue and alpha of each index, if the only band holds indices.
    std::vector<std::array<std::uint8_t, 4>> palette{};
    std::map<std::string, std::string> tags{};
    /// The tags of GDAL's other domains, such as "RPC". A document, as in "xml:XMP", has the key
    /// "".
    std::map<std::string, std::map<std::string, std::string>> domains{};
    std::vector<ControlPoint> control_points{};
    std::string control_crs{};
    /// The year of the coordinates in a dynamic CRS.
    std::optional<double> epoch{};
    /// How many bits a sample has if it is stored in fewer than its type's, else 0.
    std::size_t bits = 0;
};

struct Raster {
    /// (H, W) for one band, else (H, W, bands), in the file's own type.
    HostArray pixels{};
    RasterMetadata metadata{};
    /// How many levels the file has: 1 plus its overviews.
    std::size_t levels = 1;
    /// (H, W) of u8, 0 where a pixel is not valid, if the file has a mask besides nodata and alpha.
    std::optional<HostArray> mask{};
};

struct ReadRasterOptions {
    /// 0 is the full resolution, 1 the first overview. The geotransform is that of the level,
    /// stretched over the full extent as GDAL does.
    std::size_t level = 0;
};

/// All but jpeg are lossless.
enum class Compression { none, deflate, lzw, zstd, jpeg };

struct TiffOptions {
    /// Left out, a job keeps that of a TIFF input, and all else gets deflate.
    std::optional<Compression> compression{};
    /// The side of a tile: a power of two from 64 to 4096. Left out, it is 512 in a COG; otherwise
    /// a job keeps that of a tiled input, and all else gets 256.
    std::optional<std::size_t> tile_size{};
    /// Lays the file out as a Cloud Optimized GeoTIFF.
    bool cog = false;
};

/// Reads a whole raster, of at most 16 GiB, in any format that GDAL knows.
POWERTRAIN_API Raster read_raster(const std::filesystem::path& path,
                                  const ReadRasterOptions& options = {});

/// Writes (H, W) or (H, W, bands) of any type but f16 as a tiled GeoTIFF, which is a BigTIFF if it
/// passes 4 GiB. `mask` is as in Raster. The file appears whole or not at all.
POWERTRAIN_API void write_raster(const std::filesystem::path& path, const HostView& pixels,
                                 const RasterMetadata& metadata = {},
                                 const TiffOptions& options = {}, const WriteOptions& write = {},
                                 const std::optional<HostView>& mask = {});

} // namespace powertrain::io
