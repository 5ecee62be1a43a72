#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include <powertrain/progress.hpp>
#include <powertrain/streams.hpp>

#include "io/gdal/tiff_description.hpp"

namespace powertrain::io::gdal {

enum class Layer { pixels, mask };

/// A tiled GeoTIFF or COG that is written a window at a time and appears only on commit(), when
/// the side files of an earlier one go. It may replace its original only if it holds all of that.
class GeoTiffWriter {
public:
    GeoTiffWriter(const std::filesystem::path& path, TiffContent content);

    /// For one level. `shape` is (H, W, bands).
    GeoTiffWriter(const std::filesystem::path& path, DType dtype, const Shape& shape,
                  const RasterMetadata& metadata, const TiffOptions& options = {})
        : GeoTiffWriter(path, {dtype, {shape}, metadata, options}) {}

    [[nodiscard]] const TiffContent& content() const noexcept { return content_; }
    [[nodiscard]] const TileCodec& codec(Layer layer = Layer::pixels) const noexcept {
        return layer == Layer::mask ? description_.mask : description_.pixels;
    }
    /// The pixels of level 0 are then not to be written.
    [[nodiscard]] bool copies_base() const noexcept { return description_.copies_base; }

    /// Writes a block, (rows, columns, bands), whose first index is `origin`. Blocks come in any
    /// order, from any thread, and do not overlap. A part of a tile is held until the rest comes.
    void write(std::size_t level, const Shape& origin, const HostView& block,
               Layer layer = Layer::pixels);

    /// Adds to the tags of a compressed file.
    void set_tag(const std::string& name, const std::string& value);

    /// `progress` follows the tiles as they are put in order.
    void commit(const Progress& progress = {});

private:
    struct OpenTile {
        HostArray samples;
        std::size_t filled = 0;
    };

    /// The tile, once `part` was the last of it.
    std::optional<HostArray> collect(std::size_t image, std::size_t tile, const Shape& tile_shape,
                                     const Shape& origin, const HostView& part);

    std::filesystem::path path_;
    TiffContent content_;
    TiffDescription description_;
    bool in_place_;
    std::vector<std::filesystem::path> stale_;
    TiffAssembly assembly_;
    std::mutex mutex_;
    /// By image and tile.
    std::map<std::pair<std::size_t, std::size_t>, OpenTile> open_tiles_;
};

/// (H, W, bands), or (H, W, 1) for the mask.
Writer layer_writer(const std::shared_ptr<GeoTiffWriter>& file, std::size_t level, Layer layer);

} // namespace powertrain::io::gdal
