#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/gdal/tiff_assembly.hpp"
#include "io/gdal/tiff_codec.hpp"

// What a new TIFF holds besides its pixels, and how it stores them.
namespace powertrain::io::gdal {

/// Up to this many bands share their tiles; with more, each band has its own, except in a COG.
inline constexpr std::size_t max_interleaved_bands = 4;

/// What a new TIFF is to the raster that it is made from.
enum class Kinship {
    /// Other pixels.
    derived,
    /// Its external overviews.
    overviews,
    /// Level 0 is that raster as it is stored, and nothing of it may be lost.
    whole,
};

struct TiffContent {
    DType dtype = DType::u8;
    /// (H, W, bands) of level 0 and of each overview.
    std::vector<Shape> levels{};
    RasterMetadata metadata{};
    /// What they leave open is taken from `original`.
    TiffOptions options{};
    bool mask = false;
    std::shared_ptr<const RasterReader> original{};
    Kinship kinship = Kinship::derived;
};

std::size_t tile_size_for(const TiffContent& content);

struct TiffDescription {
    /// Refuses content that a TIFF cannot hold. `name` is for errors.
    TiffDescription(const std::string& name, const TiffContent& content);

    TileCodec pixels;
    TileCodec mask;
    /// Level 0 takes the original's blocks, undecoded.
    bool copies_base = false;
    /// As TiffAssembly takes them.
    std::vector<TiffImage> images;
    /// What no tag holds, as MemoryTiff gives it.
    std::map<std::string, std::string> side_files;
};

} // namespace powertrain::io::gdal
