#include <algorithm>
#include <utility>

#include "io/gdal/polygon_reader.hpp"
#include "isochrone/grid.hpp"
#include "pipeline/isochrone/catchments.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

io::gdal::VectorLayer open_layer(const std::filesystem::path& path, const std::string& name) {
    io::gdal::Dataset dataset = io::gdal::open_if_vector(path);
    if (!dataset) {
        throw FileError(path.string(), "is not lists (.npy, .npz), masks (.tif) or polygons; for "
                                       "streets or friction, give --minutes");
    }
    return {path, std::move(dataset), name};
}

class PolygonSource final : public CatchmentSource {
public:
    PolygonSource(const Context& context, const Tile& tile, const std::filesystem::path& path,
                  const io::IsochroneMaskOptions& options)
        : context_(context), grid_(tile.grid), path_(path),
          reader_(open_layer(path, options.layer), options.id_field, tile.metadata) {
        if (!tile.metadata.geotransform) {
            context.warn(concat(tile.path.string(), " has no place on the map, so the polygons' "
                                                    "coordinates are taken as columns and rows"));
        } else if (reader_.has_crs() == tile.metadata.crs.empty()) {
            context.warn(concat((reader_.has_crs() ? tile.path : path).string(),
                                " has no CRS, so the polygons are not reprojected"));
        }
    }

    void fill(const MaskPass& pass) override {
        blaming(path_, [&] { read_all(pass); });
    }

private:
    void read_all(const MaskPass& pass) {
        const GridState& grid = GridState::of(grid_);
        const std::size_t batch_bytes = std::min<std::size_t>(pass.memory / 4, 1U << 22U);
        std::vector<bool> seen(grid_.pivots().size());
        std::size_t found = 0;
        std::size_t at_home = 0;
        std::size_t empty = 0;
        std::vector<Catchment> batch;
        std::size_t bytes = 0;
        // The device works on one batch while the next is read.
        const auto flush = [&] {
            add_polygons(context_, grid_, batch, pass.masks, pass.options);
            batch.clear();
            bytes = 0;
            pass.progress(found, seen.size());
        };
        reader_.rewind();
        while (const std::optional<std::int64_t> id = reader_.next()) {
            const std::optional<std::size_t> rank = grid.find_pivot(static_cast<std::size_t>(*id));
            if (!rank) {
                continue;
            }
            if (seen[*rank]) {
                refuse("has more than one feature for ", grid.name_pivot(*rank),
                       "; keep one contour for each pivot");
            }
            seen[*rank] = true;
            ++found;
            batch.push_back({grid_.pivots()[*rank], reader_.polygons()});
            empty += batch.back().polygons.empty() ? 1 : 0;
            at_home += comes_near_raster(batch.back()) ? 1 : 0;
            if ((bytes += bytes_of(batch.back())) >= batch_bytes) {
                flush();
            }
        }
        if (found < seen.size()) {
            refuse("has no feature for ",
                   grid.name_pivot(std::find(seen.begin(), seen.end(), false) - seen.begin()),
                   " in its field '", reader_.id_field(), "'; ", seen.size() - found, " of ",
                   seen.size(), " pivots have none");
        }
        require(at_home > 0 || found == empty,
                "none of its polygons lies on the raster; check the CRS of both");
        flush();
        if (empty > 0 && !std::exchange(warned_, true)) {
            context_.warn(concat(path_.string(), ": ", empty, " of ", found,
                                 " pivots have a feature without a polygon, and so no catchment"));
        }
    }

    static std::size_t bytes_of(const Catchment& catchment) {
        std::size_t bytes = sizeof catchment;
        for (const Polygon& polygon : catchment.polygons) {
            for (const Ring& ring : polygon) {
                bytes += (ring.size() + 2) * sizeof(Point); // And the ring itself.
            }
        }
        return bytes;
    }

    /// Whether an outline's bounding box meets the raster.
    [[nodiscard]] bool comes_near_raster(const Catchment& catchment) const {
        const auto meets = [&](const Polygon& polygon) {
            const auto some = [&](const auto& holds) {
                return std::any_of(polygon.front().begin(), polygon.front().end(), holds);
            };
            return some([](Point p) { return p.x > 0; }) && some([](Point p) { return p.y > 0; }) &&
                   some([&](Point p) { return p.x < static_cast<double>(grid_.width()); }) &&
                   some([&](Point p) { return p.y < static_cast<double>(grid_.height()); });
        };
        return std::any_of(catchment.polygons.begin(), catchment.polygons.end(), meets);
    }

    const Context& context_;
    const Grid& grid_;
    std::filesystem::path path_;
    io::gdal::PolygonReader reader_;
    bool warned_ = false;
};

} // namespace

std::unique_ptr<CatchmentSource> open_polygons(const Context& context, const Tile& tile,
                                               const std::filesystem::path& path,
                                               const io::IsochroneMaskOptions& options) {
    return std::make_unique<PolygonSource>(context, tile, path, options);
}

} // namespace powertrain::isochrone
