#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <powertrain/io/raster_file.hpp>

#include "io/gdal/dataset.hpp"
#include "io/gdal/raster_reader.hpp"

namespace powertrain::io::gdal {

/// A compression, in the terms of GDAL's creation options.
struct TiffCompression {
    std::string name = "DEFLATE";
    bool lossy = false;
    /// JPEG of RGB takes half the room this way.
    bool ycbcr = false;
    std::map<std::string, std::string> options{};
};

/// That of a TIFF, with its predictor and quality. Any other raster gets the default.
TiffCompression compression_of(const RasterReader& raster);

/// `wanted`, with the predictor of `before` where that applies.
TiffCompression changed_compression(const TiffCompression& before, Compression wanted);

bool can_write(const TiffCompression& compression);

/// A TIFF that GDAL makes in memory, with whatever it puts beside it.
class MemoryTiff {
public:
    MemoryTiff();
    MemoryTiff(const MemoryTiff&) = delete;
    MemoryTiff& operator=(const MemoryTiff&) = delete;
    ~MemoryTiff();

    [[nodiscard]] std::string path() const { return folder_ + "/tiles.tif"; }
    /// By what follows the stem: ".tif.aux.xml", ".IMD".
    [[nodiscard]] std::map<std::string, std::string> side_files() const;

private:
    std::string folder_;
};

/// How square tiles become bytes. GDAL does the work, in a file of its own for each call, so any
/// number of our threads may encode at once.
struct TileCodec {
    DType dtype = DType::u8;
    /// Fewer than the type's, or 0.
    std::size_t bits = 0;
    std::size_t bands = 1;
    bool interleaved = true;
    bool rgb = false;
    std::size_t side = 256;
    TiffCompression compression{};

    [[nodiscard]] std::size_t planes() const { return interleaved ? 1 : bands; }
    /// The size of every encoded tile, or 0 if it varies.
    [[nodiscard]] std::size_t fixed_bytes() const;

    /// An empty TIFF that is one tile wide. Call it under the trap.
    [[nodiscard]] Dataset create(const MemoryTiff& file, std::size_t tiles,
                                 const ErrorTrap& trap) const;

    /// Each tile is (rows, columns, bands of a plane), and is padded where it is short. `name` is
    /// for errors.
    [[nodiscard]] std::vector<std::string> encode(std::span<const HostView> tiles,
                                                  const std::string& name) const;
};

} // namespace powertrain::io::gdal
