#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/raster_file.hpp>

#include "io/gdal/dataset.hpp"
#include "io/gdal/stored_tiff.hpp"
#include "support/function_ref.hpp"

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
    /// A block holds every band of its pixels.
    bool interleaved = false;
    /// Its blocks can be decoded in any order, so several threads read it.
    bool random_access = false;
    /// Colours are stored multiplied by alpha.
    bool premultiplied = false;
    /// GDAL turns the samples into RGB from CMYK, Lab or the like.
    bool converted = false;
    /// Its bands have more than one type, or more than one nodata value.
    bool mixed_types = false;
    bool mixed_nodata = false;
    /// Each band has a mask of its own.
    bool band_masks = false;
    /// Its values stand for classes: it has a palette or names them.
    bool classes = false;
};

/// Any raster that GDAL opens, a window at a time. Several threads may read at once.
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
    /// As note_files_behind gives them.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const noexcept {
        return files_;
    }
    /// Whether a mask of its own, neither nodata nor alpha, says which pixels are valid.
    [[nodiscard]] bool has_mask() const noexcept { return has_mask_; }
    /// Null unless it is level 0 of a TIFF's first page.
    [[nodiscard]] const StoredTiff* tiff() const noexcept { return tiff_.get(); }
    /// As in EXIF: 1 if it is stored upright, which a raster with a place on the ground is.
    [[nodiscard]] std::size_t orientation() const noexcept { return orientation_; }

    /// Reads the block of `out`'s shape, (rows, columns, bands), whose first index is `origin`,
    /// converted to `out`'s type. Where the bands' nodata values differ, each becomes metadata()'s.
    void read(const Shape& origin, const MutableHostView& out) const;

    /// Whether reading part of a row costs as much as reading all of it.
    [[nodiscard]] bool decodes_whole_rows() const noexcept {
        return storage_.block_width >= shape_[1] && !lies_plain();
    }

    /// `out` is (rows, columns) of u8, and gets 0 where a pixel is not valid.
    void read_mask(const Shape& origin, const MutableHostView& out) const;

    void require_whole_fits() const;
    /// (H, W) for one band, else (H, W, bands).
    [[nodiscard]] HostArray read_all() const;

    /// Ends reading: Windows cannot replace a file that is held open.
    void close() const;

private:
    /// The file holds the very bytes of the pixels, so GDAL's cache would only copy them again.
    [[nodiscard]] bool lies_plain() const noexcept {
        return tiff_ && tiff_->plain_pixel_bytes() == shape_[2] * size_of(dtype_) &&
               !storage_.converted && !storage_.mixed_nodata;
    }
    void with_dataset(FunctionRef<void(const Dataset&)> use) const;
    void read_piece(const Dataset& dataset, const Shape& origin, const MutableHostView& out) const;
    void unify_nodata(const Dataset& dataset, std::size_t band, const MutableHostView& plane) const;

    std::filesystem::path path_;
    std::size_t level_;
    mutable Dataset dataset_;
    /// The same file again, for further threads.
    mutable std::vector<Dataset> idle_;
    mutable std::mutex mutex_;
    std::vector<std::filesystem::path> files_;
    bool has_mask_ = false;
    DType dtype_ = DType::u8;
    Shape shape_;
    std::size_t levels_ = 1;
    RasterMetadata metadata_;
    RasterStorage storage_;
    mutable std::unique_ptr<const StoredTiff> tiff_;
    std::size_t orientation_ = 1;
};

} // namespace powertrain::io::gdal
