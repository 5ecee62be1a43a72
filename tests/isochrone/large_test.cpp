#include "reference/isochrone_scene.hpp"
#include "support/testing.hpp"

namespace powertrain::test {

TEST_SUITE("large" * doctest::skip()) {

    TEST_CASE("isochrone: lists past 2^31 and 2^32 entries") {
        const reference::IsochroneScene scene = reference::make_scene({.height = 70, .width = 64});
        const isochrone::Grid grid(context(), scene.cell_ids, scene.pivot_ids);
        const Array lists = context().upload(scene.lists);
        const HostArray want = masks_from_lists(context(), grid, lists).download();
        for (const std::size_t width : {500'001, 1'000'003}) {
            const Array wide = context().empty(DType::i32, {lists.extent(0), width});
            fill(context(), wide.slice(1, 0, width - lists.extent(1)), -9999);
            copy_into(context(), lists, wide.slice(1, width - lists.extent(1), width));
            CHECK(mismatch(masks_from_lists(context(), grid, wide).download(), want) == "");
        }
    }

    TEST_CASE("isochrone: masks past 2^31 and 2^32 words") {
        for (const std::size_t height : {1100, 2200}) {
            const reference::IsochroneScene scene = reference::make_scene({.height = height,
                                                                           .width = 1000,
                                                                           .bands = 1,
                                                                           .least_radius = 1,
                                                                           .most_radius = 2,
                                                                           .list_width = 14});
            const isochrone::Grid grid(context(), scene.cell_ids, scene.pivot_ids);
            const Array masks =
                masks_from_lists(context(), grid, context().upload(scene.lists), {255});
            const Array bands = context().upload(scene.bands);
            const HostArray means = isochrone::smooth(context(), bands, masks).download();
            CHECK(mismatch(means, reference::smooth_lists(scene, 5), {.relative = 1e-5}) == "");

            // The last cell's catchment becomes the cell above it alone.
            const Array last = masks.select(0, height - 1).select(0, 999);
            fill(context(), last, 0);
            const double y = static_cast<double>(height) - 1.5;
            const std::vector<isochrone::Catchment> above{
                {static_cast<std::size_t>(scene.pivot_ids.values<double>().back()),
                 {{{{999.4, y}, {999.6, y}, {999.5, y + 0.1}}}}}};
            add_polygons(context(), grid, above, masks);
            CHECK(last.download().values<std::uint32_t>()[126 * 8 + 3] == 1U << 31U);
        }
    }
}

} // namespace powertrain::test
