#include "cli/demo/demos.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <powertrain/access.hpp>
#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>

#include "reference/random.hpp"

namespace powertrain::cli {
namespace {

// A town on a river with two bridges. Its shops are on the north bank.
constexpr std::size_t town_rows = 96;
constexpr std::size_t town_columns = 128;
constexpr std::size_t town_cells = town_rows * town_columns;
constexpr GeoTransform town_place{0, 80, 0, 0, 0, -80};
constexpr double walk_minutes = 15;

struct RiverTown {
    /// Shops, cell ids and pivot ids.
    HostArray raster{DType::f32, {3, town_rows, town_columns}};
    /// In km/h, and 0 on the river.
    std::vector<float> speeds;
    /// The cells' centres.
    std::vector<double> points;
};

RiverTown make_river_town() {
    RiverTown town;
    const std::span<float> values = town.raster.values<float>();
    reference::Random random(1);
    for (std::size_t cell = 0; cell < town_cells; ++cell) {
        const auto x = static_cast<double>(cell % town_columns);
        const double y = std::floor(static_cast<double>(cell) / town_columns);
        const double south = y - town_rows / 2.0 - 14 * std::sin(x / 17);
        const bool walkable = std::abs(south) > 1.5 || x == 28 || x == 90;
        const double chance = south < 0 ? 0.5 * std::exp(south / 14) : 0.01;
        values[cell] = !walkable ? NAN : random.uniform() < chance ? 1 : 0;
        values[town_cells + cell] = static_cast<float>(cell);
        values[2 * town_cells + cell] = walkable ? static_cast<float>(cell) : NAN;
        town.speeds.push_back(walkable ? 4.8F : 0);
        town.points.insert(town.points.end(),
                           {town_place[1] * (x + 0.5), town_place[5] * (y + 0.5)});
    }
    return town;
}

/// Row p has the cells that cell p reaches.
HostArray lists_of_trips(const HostArray& trips) {
    const std::span<const std::uint32_t> words = trips.values<std::uint32_t>();
    std::vector<std::size_t> counts(town_cells);
    for (std::size_t at = 0; at < words.size(); at += 3) {
        ++counts[words[at]];
    }
    const std::size_t width = *std::max_element(counts.begin(), counts.end());
    HostArray lists(DType::i32, {town_cells, width});
    const std::span<int> entries = lists.values<int>();
    std::fill(entries.begin(), entries.end(), -9999);
    for (std::size_t at = 0; at < words.size(); at += 3) {
        entries[words[at] * width + --counts[words[at]]] = static_cast<int>(words[at + 1]);
    }
    return lists;
}

} // namespace

void demo_isochrone(const Demo& demo) {
    using namespace isochrone;
    const RiverTown town = make_river_town();
    const Friction ground(demo.context, {town.speeds, {town_rows, town_columns}}, town_place,
                          {.units = FrictionUnits::km_per_hour});
    const Locations cells(ground, {town.points, {town_cells, 2}}, true);
    const HostView shops = town.raster.select(0, 0);
    const Destinations wanted(cells, shops.reshape({town_cells}), {.minutes = {walk_minutes}});
    const Array within_reach = demo.context.empty(DType::f32, {1, town_cells});
    demo.time("access: shops within a walk of each of 12,288 cells",
              [&] { access_into(cells, wanted, within_reach); });
    io::write_picture(demo.result("isochrone-shops.png", "a town's shops, north of its river"),
                      draw_map(shops, "shops in a cell"));
    io::write_picture(
        demo.result("isochrone-access.png", "their reach, which crosses only at the bridges"),
        draw_map(within_reach.download().reshape(shops.shape()), "shops within 15 minutes"));
    io::write_npy(demo.result("isochrone-raster.npy", "the town, for `isochrone smooth`"),
                  town.raster);
    io::write_npy(demo.result("isochrone-lists.npy", "its catchments"),
                  lists_of_trips(travel_times(cells, cells, {.minutes = walk_minutes})));
}

} // namespace powertrain::cli
