// A street of five cells, with a wall between the third and the fourth.
#include <cmath>
#include <cstdio>
#include <vector>

#include <powertrain/isochrone.hpp>

int main() {
    namespace iso = powertrain::isochrone;
    const powertrain::Context context;

    const std::vector<float> shops{0, 3, 0, 50, 50};
    const std::vector<int> cell_ids{10, 11, 12, 13, 14};
    const std::vector<int> pivot_ids{0, 1, 2, 3, 4};
    const std::vector<int> lists{
        10, 11, -9999, // Row p: the cells that can be walked to from pivot p.
        10, 11, 12,    //
        11, 12, -9999, //
        13, 14, -9999, //
        13, 14, -9999,
    };

    const iso::Grid grid(context, {cell_ids, {1, 5}}, {pivot_ids, {1, 5}});
    const auto masks =
        iso::masks_from_lists(context, grid, context.upload(lists, {5, 3}), {.size = 3});
    const auto means =
        iso::smooth(context, context.upload(shops, {1, 1, 5}), masks, {.sigma = 1}).download();

    // The third cell has itself and its left neighbour, but none of the shops behind the wall.
    const float third = means.values<float>()[2];
    const float neighbour_weight = std::exp(-0.5F);
    std::printf("shops within reach of the third cell: %.3f\n", third);
    return std::abs(third - 3 * neighbour_weight / (1 + neighbour_weight)) < 1e-5F ? 0 : 1;
}
