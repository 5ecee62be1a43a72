#include <cmath>

#include "cuda/isochrone.hpp"
#include "reference/isochrone_scene.hpp"
#include "support/testing.hpp"

namespace powertrain::test {

TEST_SUITE("isochrone") {

    TEST_CASE("isochrone: the legacy edge agrees with the CUDA original") {
        if (!needs_cuda()) {
            return;
        }
        const reference::IsochroneScene scene =
            reference::make_scene({.height = 101, .width = 77, .most_radius = 17, .missing = 0.05});
        const HostArray raster = reference::stack_raster(scene);
        for (float& value : raster.values<float>()) {
            value = std::isnan(value) ? 0 : value;
        }
        const isochrone::Grid grid(context(), scene.cell_ids, scene.pivot_ids);
        for (const auto& [size, sigma] : {std::pair(31, 7.0), std::pair(9, 2.0)}) {
            const HostArray want(DType::f32, {101 * 77, 8});
            cuda::isochrone_original({raster.values<float>().data(), 101, 77,
                                      scene.lists.values<int>().data(), 101 * 77, 600, size, sigma},
                                     want.values<float>().data());
            const Array masks =
                masks_from_lists(context(), grid, context().upload(scene.lists), {size});
            const Array means = isochrone::smooth(context(), context().upload(scene.bands), masks,
                                                  {sigma, isochrone::Edge::legacy});
            CHECK(mismatch(to_table(grid, means.download()), want, {.relative = 2e-5}) == "");
        }
    }
}

} // namespace powertrain::test
