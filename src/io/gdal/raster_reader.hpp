#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/raster_file.hpp>

#include "io/gdal/dataset.hpp"

namespace powertrain::io::gdal {

inline constexpr std::size_t max_raster_side = std::size_t{1} << 24U;
inline constexpr std::size_t max_raster_bytes = std::size_t{1} << 42U;
/// For a raster that is read whole.
inline constexpr std::size_t max_whole_raster_bytes = std::size_t{1} << 34U;
/// For one tile or strip, which GDAL decodes at once.
inline constexpr std::size_t max_block_bytes = std::size_t{1} << 31U;

/// How a file stores its pixels.
struct RasterStorage {
    std::size_t block_width = 0;
    std::size_t block_height = 0;
    /// Set for a TIFF whose compression we can also write.
    std::optional<Compression> compression{};
    /// Its blocks are compressed one by one, so several threads can decode them.
    bool compressed_blocks = false;
    /// A block holds every band of its pixels.
    bool interleaved = false;
    /// A TIFF of whole samples that needs no file beside it.
    bool plain_tiff = false;
};

/// Any raster that GDAL opens, a window at a time. One thread at a time may use it.
class RasterReader {
public:
    /// `level` 1 is the first overview.
    explicit RasterReader(const std::filesystem::path& path, std::size_t level = 0);

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] const Dataset& dataset() const noexcept { return dataset_; }
    /// The type that holds the samples of every band.
    [[nodiscard]] DType dtype() const noexcept { return dtype_; }
    /// (H, W, bands)
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
    [[nodiscard]] std::size_t levels() const noexcept { return levels_; }
    [[nodiscard]] const RasterMetadata& metadata() const noexcept { return metadata_; }
    [[nodiscard]] const RasterStorage& storage() const noexcept { return storage_; }
    /// What the file holds and RasterMetadata cannot: "mask", "ground control points" and so on.
    [[nodiscard]] std::vector<std::string> extras() const;

    /// Reads the block of `out`'s shape, (rows, columns, bands), whose first index is `origin`,
    /// converted to `out`'s type. Where the bands' nodata values differ, each becomes metadata()'s.
    void read(const Shape& origin, const MutableHostView& out) const;

    /// (H, W) for one band, else (H, W, bands).
    [[nodiscard]] HostArray read_all() const;

private:
    void read_piece(const Dataset& dataset, const Shape& origin, const MutableHostView& out) const;
    void unify_nodata(const Dataset& dataset, std::size_t band, const MutableHostView& plane) const;

    std::filesystem::path path_;
    std::size_t level_;
    Dataset dataset_;
    /// The same file again, for further threads.
    mutable std::vector<Dataset> more_datasets_;
    DType dtype_ = DType::u8;
    Shape shape_;
    std::size_t levels_ = 1;
    RasterMetadata metadata_;
    RasterStorage storage_;
};

} // namespace powertrain::io::gdal
