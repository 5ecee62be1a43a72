#pragma once

#include <cstddef>
#include <filesystem>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/progress.hpp>

#include "io/gdal/dataset.hpp"
#include "io/gdal/raster_reader.hpp"
#include "support/pending_path.hpp"

namespace powertrain::io::gdal {

/// Up to this many bands share their tiles; with more, each band has its own.
inline constexpr std::size_t max_interleaved_bands = 4;

/// A tiled GeoTIFF or COG that is written a window at a time and appears only on commit().
/// Level K + 1 is an overview with half the sides of level K, rounded up.
class GeoTiffWriter {
public:
    /// `shape` is (H, W, bands).
    GeoTiffWriter(const std::filesystem::path& path, DType dtype, const Shape& shape,
                  const RasterMetadata& metadata, const TiffOptions& options = {},
                  std::size_t levels = 1);

    /// Starts from a copy of a file for which can_extend holds, so level 0 is already written.
    GeoTiffWriter(const std::filesystem::path& path, const RasterReader& original,
                  std::size_t levels);

    /// Whether a copy of the file, with overviews added, is a result that `options` describe.
    static bool can_extend(const RasterReader& original, const TiffOptions& options);

    /// `options` with what they leave open taken from the file.
    static TiffOptions inherit(const RasterReader& original, TiffOptions options);

    [[nodiscard]] std::size_t tile_size() const noexcept { return tile_size_; }

    /// Writes a block, (rows, columns, bands), whose first index is `origin`. It consists of whole
    /// tiles, but for the level's edges. Blocks come in any order, from one thread at a time.
    void write(std::size_t level, const Shape& origin, const HostView& block);

    /// Adds to the metadata's tags.
    void set_tag(const std::string& name, const std::string& value);

    /// `progress` follows the second pass that a COG takes.
    void commit(const Progress& progress = {});

private:
    void add_overviews(std::size_t levels, const ErrorTrap& trap);

    std::filesystem::path path_;
    PendingPath pending_;
    TiffOptions options_;
    std::size_t tile_size_ = 0;
    Dataset dataset_;
};

} // namespace powertrain::io::gdal
