#include "pipeline/isochrone/stored_masks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/gdal/geotiff_writer.hpp"
#include "isochrone/grid.hpp"
#include "isochrone/masks.hpp"
#include "runtime/chunk_pipeline.hpp"
#include "support/arithmetic.hpp"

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
    return concat(GridState::of(tile.grid).fingerprint);
}

class StoredMaskSource final : public CatchmentSource {
public:
    StoredMaskSource(const Tile& tile, const std::filesystem::path& path) : reader_(path) {
        blaming(path, [&] {
            read_tags();
            check_against(tile);
        });
    }

    [[nodiscard]] std::optional<std::size_t> size() const override { return size_; }
    [[nodiscard]] Dropped dropped_before() const override { return dropped_; }

    void fill(const MaskPass& pass) override {
        const Array masks =
            pass.masks.reshape({pass.masks.extent(0), pass.masks.extent(1), words_in_mask(size_)});
        const std::size_t rows = std::clamp<std::size_t>(
            pass.memory / runtime::pipeline_slots / masks.select(0, 0).bytes(), 1, mask_tile_size);
        std::array<HostArray, runtime::pipeline_slots> buffers;
        for (HostArray& buffer : buffers) {
            buffer = HostArray(DType::u32, {rows, masks.extent(1), masks.extent(2)});
        }
        const auto strip = [&](std::size_t chunk) {
            return masks.slice(0, chunk * rows, std::min((chunk + 1) * rows, masks.extent(0)));
        };
        const auto piece = [&](std::size_t chunk, std::size_t slot) {
            return buffers.at(slot).slice(0, 0, strip(chunk).extent(0));
        };
        const auto read = [&](std::size_t chunk, std::size_t slot) {
            reader_.read({pass.options.first_row + chunk * rows, 0, 0}, piece(chunk, slot));
        };
        const auto upload = [&](std::size_t chunk, std::size_t slot) {
            strip(chunk).upload(piece(chunk, slot));
        };
        runtime::run_chunks(ceil_div(masks.extent(0), rows), {.read = read, .compute = upload},
                            pass.progress);
    }

private:
    [[nodiscard]] std::string tag(const char* name) const {
        const auto found = reader_.metadata().tags.find(name);
        return found == reader_.metadata().tags.end() ? "" : found->second;
    }

    [[nodiscard]] std::size_t count(const char* name) const {
        return static_cast<std::size_t>(std::max(parse_integer(tag(name)).value_or(0), 0LL));
    }

    void read_tags() {
        require(!tag(version_tag).empty(), "is not a file of masks: it has no ", version_tag,
                " tag");
        require(parse_integer(tag(version_tag)) == masks_version, "holds masks of format version ",
                tag(version_tag), ", but this program reads version ", masks_version);
        size_ = count(size_tag);
        require_window_size(size_);
        require(reader_.dtype() == DType::u32 && reader_.shape()[2] == words_in_mask(size_),
                "masks of size ", size_, " take ", words_in_mask(size_), " bands of u32, not ",
                reader_.shape()[2], " of ", reader_.dtype());
        dropped_ = {count(dropped_tag), count(needed_tag)};
    }

    void check_against(const Tile& tile) const {
        const Shape& shape = reader_.shape();
        require(shape[0] == tile.grid.height() && shape[1] == tile.grid.width(),
                "its masks are for ", shape[1], 'x', shape[0], " cells, but ", tile.path.string(),
                " has ", tile.grid.width(), 'x', tile.grid.height());
        require(tag(ids_tag).empty() || tag(ids_tag) == ids_text(tile),
                "its masks were made for other cell or pivot ids than those of ",
                tile.path.string());
        // A study may number all its tiles alike, so only their places tell them apart.
        const std::optional<GeoTransform>& theirs = reader_.metadata().geotransform;
        const std::optional<GeoTransform>& ours = tile.metadata.geotransform;
        if (theirs && ours) {
            const double slack = (std::abs((*ours)[1]) + std::abs((*ours)[2])) / 100;
            require(std::equal(ours->begin(), ours->end(), theirs->begin(),
                               [&](double a, double b) { return std::abs(a - b) <= slack; }),
                    "its masks are for another place on the map than ", tile.path.string());
        }
    }

    io::gdal::RasterReader reader_;
    std::size_t size_ = 0;
    Dropped dropped_;
};

} // namespace

std::unique_ptr<CatchmentSource> open_stored_masks(const Tile& tile,
                                                   const std::filesystem::path& path) {
    return std::make_unique<StoredMaskSource>(tile, path);
}

io::IsochroneReport write_stored_masks(const Tile& tile, MaskStrips& strips,
                                       const std::filesystem::path& output) {
    const Shape shape{tile.grid.height(), tile.grid.width(), words_in_mask(strips.size())};
    const io::RasterMetadata metadata{.crs = tile.metadata.crs,
                                      .geotransform = tile.metadata.geotransform,
                                      .tags = {{version_tag, concat(masks_version)},
                                               {size_tag, concat(strips.size())},
                                               {ids_tag, ids_text(tile)}}};
    io::gdal::GeoTiffWriter writer(output, DType::u32, shape, metadata,
                                   {.tile_size = mask_tile_size});
    const HostArray tile_row(DType::u32, {mask_tile_size, shape[1], shape[2]});
    const io::IsochroneReport report = strips.run([&](const Array& masks, std::size_t first_row) {
        const Array words = masks.reshape({masks.extent(0), shape[1], shape[2]});
        const std::size_t last = first_row + masks.extent(0);
        for (std::size_t row = first_row; row < last;) {
            const std::size_t top = row - row % mask_tile_size;
            const std::size_t end = std::min(top + mask_tile_size, last);
            words.slice(0, row - first_row, end - first_row)
                .download_into(tile_row.slice(0, row - top, end - top));
            if (end == std::min(top + mask_tile_size, shape[0])) {
                writer.write(0, {top, 0, 0}, tile_row.slice(0, 0, end - top));
            }
            row = end;
        }
    });
    writer.set_tag(dropped_tag, concat(report.dropped.cells));
    writer.set_tag(needed_tag, concat(report.dropped.size_needed));
    writer.commit();
    return report;
}

} // namespace powertrain::isochrone
