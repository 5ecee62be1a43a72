#include "pipeline/isochrone/stored_masks.hpp"

#include <algorithm>
#include <cmath>

#include "io/formats.hpp"
#include "io/gdal/geotiff_writer.hpp"
#include "isochrone/grid.hpp"
#include "isochrone/masks.hpp"
#include "runtime/stream.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

// Band n of the GeoTIFF is word n of each cell's mask. docs/isochrones.md describes the tags.
namespace powertrain::isochrone {
namespace {

constexpr long long masks_version = 1;
constexpr const char* version_tag = "ISOCHRONE_MASKS_VERSION";
constexpr const char* size_tag = "ISOCHRONE_SIZE";
constexpr const char* ids_tag = "ISOCHRONE_IDS";
constexpr const char* dropped_tag = "ISOCHRONE_DROPPED_CELLS";
constexpr const char* needed_tag = "ISOCHRONE_SIZE_NEEDED";

/// Also the rows that are held on the host at once, which is why it is small.
constexpr std::size_t mask_tile_size = 64;

std::string ids_text(const Tile& tile) {
    return concat(GridState::of(tile.grid).fingerprint());
}

class StoredMaskSource final : public CatchmentSource {
public:
    StoredMaskSource(const Context& context, const Tile& tile, const std::filesystem::path& path)
        : context_(context), stored_(open_map(path)) {
        blaming(path, [&] {
            read_tags();
            check_against(tile);
        });
    }

    [[nodiscard]] std::optional<std::size_t> size() const override { return size_; }
    [[nodiscard]] Dropped dropped_before() const override { return dropped_; }

    void fill(const MaskPass& pass) override {
        const std::size_t first = pass.options.first_row;
        const Reader words = stored_.reader.slice(0, first, first + pass.masks.extent(0));
        runtime::stream(context_, words, pass.masks.reshape(words.shape()),
                        {.grain = {1, 1}, .memory = pass.memory, .progress = &pass.progress},
                        [&](const Array& from, const Array& to, const Section& /*section*/) {
                            copy_into(context_, from, to);
                        });
    }

private:
    [[nodiscard]] std::string tag(const char* name) const {
        const auto found = stored_.metadata.tags.find(name);
        return found == stored_.metadata.tags.end() ? "" : found->second;
    }

    [[nodiscard]] std::size_t count(const char* name) const {
        return static_cast<std::size_t>(std::max(parse_integer(tag(name)).value_or(0), 0LL));
    }

    void read_tags() {
        require(!tag(version_tag).empty(), "is not a file of masks: it has no ", version_tag,
                " tag; for a friction raster, give --minutes");
        require(parse_integer(tag(version_tag)) == masks_version, "holds masks of format version ",
                tag(version_tag), ", but this program reads version ", masks_version);
        size_ = count(size_tag);
        require_window_size(size_);
        require(stored_.reader.dtype() == DType::u32 &&
                    stored_.reader.shape()[2] == words_in_mask(size_),
                "masks of size ", size_, " take ", words_in_mask(size_), " bands of u32, not ",
                stored_.reader.shape()[2], " of ", stored_.reader.dtype());
        dropped_ = {count(dropped_tag), count(needed_tag)};
    }

    void check_against(const Tile& tile) const {
        const Shape& shape = stored_.reader.shape();
        require(shape[0] == tile.grid.height() && shape[1] == tile.grid.width(),
                "its masks are for ", shape[1], 'x', shape[0], " cells, but ", tile.path.string(),
                " has ", tile.grid.width(), 'x', tile.grid.height());
        require(tag(ids_tag).empty() || tag(ids_tag) == ids_text(tile),
                "its masks were made for other cell or pivot ids than those of ",
                tile.path.string());
        // A study may number all its tiles alike, so only their places tell them apart.
        const std::optional<GeoTransform>& theirs = stored_.metadata.geotransform;
        const std::optional<GeoTransform>& ours = tile.metadata.geotransform;
        if (theirs && ours) {
            const double slack = (std::abs((*ours)[1]) + std::abs((*ours)[2])) / 100;
            require(std::equal(ours->begin(), ours->end(), theirs->begin(),
                               [&](double a, double b) { return std::abs(a - b) <= slack; }),
                    "its masks are for another place on the map than ", tile.path.string());
        }
    }

    const Context& context_;
    io::StoredArray stored_;
    std::size_t size_ = 0;
    Dropped dropped_;
};

} // namespace

std::unique_ptr<CatchmentSource> open_stored_masks(const Context& context, const Tile& tile,
                                                   const std::filesystem::path& path) {
    return std::make_unique<StoredMaskSource>(context, tile, path);
}

io::IsochroneReport write_stored_masks(const Tile& tile, MaskStrips& strips,
                                       const std::filesystem::path& output) {
    check_output(output, io::other_than(io::output_format(output, io::Role::image)));
    Shape shape;
    std::optional<io::gdal::GeoTiffWriter> writer;
    HostArray tile_row;
    const auto create = [&](std::size_t size) {
        shape = {tile.grid.height(), tile.grid.width(), words_in_mask(size)};
        const io::RasterMetadata metadata{.crs = tile.metadata.crs,
                                          .geotransform = tile.metadata.geotransform,
                                          .tags = {{version_tag, concat(masks_version)},
                                                   {size_tag, concat(size)},
                                                   {ids_tag, ids_text(tile)}}};
        writer.emplace(output, DType::u32, shape, metadata,
                       io::TiffOptions{.tile_size = mask_tile_size});
        tile_row = HostArray(DType::u32, {mask_tile_size, shape[1], shape[2]});
    };
    const auto write_strip = [&](const Array& masks, std::size_t first_row) {
        const Array words = masks.reshape({masks.extent(0), shape[1], shape[2]});
        const std::size_t last = first_row + masks.extent(0);
        for (std::size_t row = first_row; row < last;) {
            const std::size_t top = row - row % mask_tile_size;
            const std::size_t end = std::min(top + mask_tile_size, last);
            words.slice(0, row - first_row, end - first_row)
                .download_into(tile_row.slice(0, row - top, end - top));
            if (end == std::min(top + mask_tile_size, shape[0])) {
                writer->write(0, {top, 0, 0}, tile_row.slice(0, 0, end - top));
            }
            row = end;
        }
    };
    const io::IsochroneReport report = strips.run({create, write_strip});
    writer->set_tag(dropped_tag, concat(report.dropped.cells));
    writer->set_tag(needed_tag, concat(report.dropped.size_needed));
    writer->commit();
    return report;
}

} // namespace powertrain::isochrone
