#include <algorithm>

#include "isochrone/access/reached.hpp"
#include "pipeline/isochrone/catchments.hpp"
#include "pipeline/isochrone/gdal/access/inputs.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

std::vector<Point> centres_of_tile(const Tile& tile, const TravelMap& map,
                                   const io::TravelOptions& options) {
    const Shape shape{tile.grid.height(), tile.grid.width()};
    return grid_of_raster(tile.path, shape, tile.metadata, options)
        .centres(whole_section(shape), map.crs());
}

class TravelSource final : public CatchmentSource {
public:
    TravelSource(const Tile& tile, const TravelMap& map, const io::IsochroneMaskOptions& options)
        : pivot_cells_(tile.grid.pivot_cells()),
          reached_(map.travel(), centres_of_tile(tile, map, options.travel), tile.grid.width(),
                   *options.minutes, options.memory / 2) {
        const auto is_placed = [&](std::uint32_t cell) { return reached_.cells().is_placed(cell); };
        if (!pivot_cells_.empty() &&
            std::none_of(pivot_cells_.begin(), pivot_cells_.end(), is_placed)) {
            throw FileError(tile.path.string(), concat("none of its pivots is placed (",
                                                       TravelState::of(map.travel()).why_not_placed,
                                                       "); check the CRS"));
        }
    }

    [[nodiscard]] std::size_t least_size() const override { return 1; }

    void fill(const MaskPass& pass) override {
        reached_.add_to(pass.masks, pass.options, pivot_cells_, pass.progress);
    }

private:
    std::span<const std::uint32_t> pivot_cells_;
    ReachedCells reached_;
};

} // namespace

std::unique_ptr<CatchmentSource> open_travel(const Context& context, const Tile& tile,
                                             const std::filesystem::path& path,
                                             const io::IsochroneMaskOptions& options,
                                             LastTravel& last) {
    io::TravelOptions travel = options.travel;
    travel.layer = travel.layer.empty() ? options.layer : travel.layer;
    limit_of(options.minutes);
    std::unique_lock lock(last.mutex);
    if (!last.map || last.path != path) {
        last.map = std::make_shared<const TravelMap>(context, path, travel);
        last.path = path;
    }
    const std::shared_ptr<const TravelMap> map = last.map;
    lock.unlock();
    return std::make_unique<TravelSource>(tile, *map, options);
}

} // namespace powertrain::isochrone
