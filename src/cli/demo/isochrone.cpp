#include "cli/demo/demos.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/isochrone.hpp>

#include "pipeline/isochrone/preview.hpp"
#include "reference/random.hpp"
#include "support/parallel.hpp"

namespace powertrain::cli {
namespace {

// A town on a river with two bridges. Its shops are on the north bank.
constexpr int town_rows = 96;
constexpr int town_columns = 128;
constexpr int town_cells = town_rows * town_columns;
constexpr int walk_steps = 15;
constexpr int walk_cells = 2 * walk_steps * (walk_steps + 1) + 1;

double south_of_river(int y, int x) {
    return y - town_rows / 2.0 - 14 * std::sin(x / 17.0);
}

bool is_walkable(int y, int x) {
    const bool on_bridge = x / 2 == 14 || x / 2 == 45;
    return y >= 0 && y < town_rows && x >= 0 && x < town_columns &&
           (on_bridge || std::abs(south_of_river(y, x)) > 1.5);
}

/// Lists the cells within walk_steps of `start`, nearest first.
void walk_from(int start, std::span<int> list) {
    std::vector<int> steps(town_cells, -1);
    std::fill(list.begin(), list.end(), -9999);
    steps[start] = 0;
    list[0] = start;
    for (std::size_t next = 0, count = 1; next < count && steps[list[next]] < walk_steps; ++next) {
        for (const auto& [down, right] : {std::pair(0, 1), {0, -1}, {1, 0}, {-1, 0}}) {
            const int y = list[next] / town_columns + down;
            const int x = list[next] % town_columns + right;
            if (is_walkable(y, x) && steps[y * town_columns + x] < 0) {
                steps[y * town_columns + x] = steps[list[next]] + 1;
                list[count++] = y * town_columns + x;
            }
        }
    }
}

/// Shops, cell ids and pivot ids.
HostArray make_town() {
    HostArray raster(DType::f32, {3, town_rows, town_columns});
    const std::span<float> values = raster.values<float>();
    reference::Random random(1);
    for (int cell = 0; cell < town_cells; ++cell) {
        const int y = cell / town_columns;
        const int x = cell % town_columns;
        const double south = south_of_river(y, x);
        const double chance = south < 0 ? 0.5 * std::exp(south / 14) : 0.01;
        values[cell] = !is_walkable(y, x) ? NAN : random.uniform() < chance ? 1 : 0;
        values[town_cells + cell] = static_cast<float>(cell);
        values[2 * town_cells + cell] = is_walkable(y, x) ? static_cast<float>(cell) : NAN;
    }
    return raster;
}

} // namespace

void demo_isochrone(const Demo& demo) {
    const Context& context = demo.context;
    const HostArray raster = make_town();
    const HostArray walks(DType::i32, {town_cells, walk_cells});
    parallel_for(town_cells, [&](std::size_t cell) {
        walk_from(static_cast<int>(cell), walks.select(0, cell).values<int>());
    });

    const isochrone::Grid grid(context, raster.select(0, 1), raster.select(0, 2));
    const Array lists = context.upload(walks);
    const Array shops = context.upload(raster.slice(0, 0, 1));
    const Array masks = context.empty(DType::u32, masks_shape(grid));
    const Array within_reach = context.empty(DType::f32, shops.shape());
    demo.time("isochrone: shops within a walk of each of 12,288 cells", [&] {
        masks_from_lists_into(context, grid, lists, masks);
        isochrone::smooth_into(context, shops, masks, within_reach,
                               {.missing = isochrone::Missing::skip});
    });
    io::write_picture(demo.result("isochrone-shops.png", "a town's shops, north of its river"),
                      isochrone::colour_map(raster.select(0, 0)));
    io::write_picture(
        demo.result("isochrone-smoothed.png", "their reach, which crosses only at the bridges"),
        isochrone::colour_map(within_reach.download().select(0, 0)));
    io::write_npy(demo.result("isochrone-raster.npy", "the town, for `isochrone smooth`"), raster);
    io::write_npy(demo.result("isochrone-lists.npy", "its catchments"), walks);
}

} // namespace powertrain::cli
