#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/access.hpp>
#include <powertrain/isochrone.hpp>
#include <powertrain/progress.hpp>

// Isochrone smoothing from files to files.
//
// A raster is a .npy of (B + 2, H, W) or anything that GDAL reads: B data bands, the cell ids, the
// pivot ids. Catchments are lists (.npy, or .npz with the key "array"), stored masks (.tif), or
// polygons in any other format that GDAL reads.
namespace powertrain::io {

struct IsochroneOptions {
    /// The window's side in cells. Unset, it is that of stored masks, else the least that holds
    /// every catchment, from 31 up. Under Edge::legacy it stays 31.
    std::optional<std::size_t> size{};
    double sigma = 7;
    isochrone::Edge edge = isochrone::Edge::centred;
    /// Unset, it is skip, or zero under Edge::legacy.
    std::optional<isochrone::Missing> missing{};
    /// Takes the place of the raster's own nodata value.
    std::optional<double> nodata{};
    /// One for each data band, in place of the raster's descriptions.
    std::vector<std::string> names{};
    /// The polygons' field that holds the pivot id. Empty takes "pivot", "pivot_id" or "id", else
    /// the only field. "fid" is the feature's own number.
    std::string id_field{};
    /// The polygons' layer, if the file has several.
    std::string layer{};
    /// Where to write a PNG map of one band's results; empty for none.
    std::filesystem::path preview{};
    /// That band's name, or its number from 1. Empty takes the first.
    std::string preview_band{};
    /// Bytes for lists and masks, on top of the raster and its results. Masks that do not fit are
    /// made in strips, with a pass over the catchments for each. 0 lets them fill half the device.
    std::size_t memory = 0;
    Progress progress{};
    /// The raster has no id bands: all are data, and cell y * W + x has that id and that pivot.
    bool no_ids = false;
    /// As in WriteOptions.
    bool overwrite = false;
    /// If set, the catchments are searched on streets or friction, as io/access.hpp describes them:
    /// the cells whose centres a pivot reaches in so long. The window then grows from 1.
    std::optional<double> minutes{};
    TravelOptions travel{};
};

struct IsochroneReport {
    std::size_t height = 0;
    std::size_t width = 0;
    std::size_t bands = 0;
    std::size_t pivots = 0;
    /// The window size that was used.
    std::size_t size = 0;
    /// If there are any, the Context is also warned.
    isochrone::Dropped dropped{};
};

/// Smooths one tile. `output` is .npy or .csv for the table of isochrone::to_table, or .tif for B
/// bands on the raster's grid with NaN where there is no pivot. It appears whole or not at all.
POWERTRAIN_API IsochroneReport smooth_isochrones(const Context& context,
                                                 const std::filesystem::path& raster,
                                                 const std::filesystem::path& catchments,
                                                 const std::filesystem::path& output,
                                                 const IsochroneOptions& options = {});

/// The members mean what they do in IsochroneOptions.
struct IsochroneMaskOptions {
    std::optional<std::size_t> size{};
    std::optional<double> nodata{};
    std::string id_field{};
    std::string layer{};
    std::size_t memory = 0;
    Progress progress{};
    bool no_ids = false;
    bool overwrite = false;
    std::optional<double> minutes{};
    TravelOptions travel{};
};

/// Stores a tile's catchments as masks in a GeoTIFF, which serves any raster with the same ids.
POWERTRAIN_API IsochroneReport store_isochrone_masks(const Context& context,
                                                     const std::filesystem::path& raster,
                                                     const std::filesystem::path& catchments,
                                                     const std::filesystem::path& output,
                                                     const IsochroneMaskOptions& options = {});

struct IsochroneTile {
    /// What stands for {} in the patterns.
    std::string name;
    std::filesystem::path raster;
    std::filesystem::path catchments;
    std::filesystem::path output;
    /// Empty without a pattern for it.
    std::filesystem::path preview;
};

/// Each pattern is a path with one {} in it, such as "tiles/img_{}.tif". There is a tile for each
/// name that gives a raster or a catchment file that exists, in natural order (9 before 10).
/// Throws if there is none. Catchments without a {} serve every tile.
POWERTRAIN_API std::vector<IsochroneTile>
find_isochrone_tiles(const std::filesystem::path& rasters, const std::filesystem::path& catchments,
                     const std::filesystem::path& outputs,
                     const std::filesystem::path& previews = {});

/// Whether the tile's outputs are what a batch made with these options, from the files
/// that are behind it now. It compares checksums, and so reads them all.
POWERTRAIN_API bool is_finished(const IsochroneTile& tile, const IsochroneOptions& options = {});

struct IsochroneTileOutcome {
    enum class Status { done, skipped, failed };

    IsochroneTile tile{};
    Status status = Status::done;
    /// Why it failed.
    std::string error{};
    IsochroneReport report{};
    double seconds = 0;
};

struct IsochroneBatchOptions {
    /// For every tile. Its `preview` is a pattern, and its `progress` follows each tile by itself.
    IsochroneOptions tile{};
    /// Redoes finished tiles too, and does what WriteOptions says.
    bool overwrite = false;
    /// Tiles in work at once. Unset, it is one for every four cores, and at most four.
    std::optional<std::size_t> jobs{};
    /// Hears of each tile as it ends, never from two threads at once.
    std::function<void(const IsochroneTileOutcome&)> on_tile{};
    /// Counts tiles.
    Progress progress{};
};

/// Smooths the tiles of find_isochrone_tiles that are not finished, making folders as needed. A bad
/// tile stops no other: look for failures in the outcomes, which are in the tiles' order.
POWERTRAIN_API std::vector<IsochroneTileOutcome>
smooth_isochrone_tiles(const Context& context, const std::filesystem::path& rasters,
                       const std::filesystem::path& catchments,
                       const std::filesystem::path& outputs,
                       const IsochroneBatchOptions& options = {});

/// The same for tiles that the caller has chosen, such as one machine's share.
POWERTRAIN_API std::vector<IsochroneTileOutcome>
smooth_listed_tiles(const Context& context, const std::vector<IsochroneTile>& tiles,
                    const IsochroneBatchOptions& options = {});

} // namespace powertrain::io
