#include "reference/cases/checks.hpp"
#include "reference/compare.hpp"
#include "reference/isochrone_scene.hpp"
#include "support/require.hpp"

namespace powertrain::selftest {
namespace {

using isochrone::Edge;
using isochrone::Missing;

void check_masks(const Context& context, const reference::IsochroneScene& scene, const Array& masks,
                 const isochrone::DropCounter& counter, const isochrone::SmoothOptions& options) {
    const std::size_t size = masks.extent(2);
    reference::require_match(
        "the means",
        isochrone::smooth(context, context.upload(scene.bands), masks, options).download(),
        reference::smooth_lists(scene, size, options), {.relative = 1e-5});
    const isochrone::Dropped got = counter.read();
    const isochrone::Dropped want = reference::count_dropped(scene, size);
    require(got.cells == want.cells && got.size_needed == want.size_needed, "counted ", got.cells,
            " dropped cells and a size of ", got.size_needed, ", not ", want.cells, " and ",
            want.size_needed);
}

Check list_check(const char* name, reference::SceneRecipe recipe, std::size_t size,
                 const isochrone::SmoothOptions& options, bool by_columns = false) {
    recipe.least_radius = 1;
    recipe.missing = 0.1;
    return {name, [=](const Context& context) {
                const reference::IsochroneScene scene = reference::make_scene(recipe);
                const isochrone::Grid grid(context, scene.cell_ids, scene.pivot_ids);
                const Array lists =
                    by_columns ? context.upload(scene.lists.swap_axes(0, 1)).swap_axes(0, 1)
                               : context.upload(scene.lists);
                const isochrone::DropCounter counter(context);
                const Array masks = masks_from_lists(context, grid, lists, {size, counter});
                check_masks(context, scene, masks, counter, options);
            }};
}

void check_polygons(const Context& context) {
    reference::IsochroneScene scene = reference::make_scene({.height = 6, .width = 7});
    const auto stars = reference::make_stars(scene.pivot_ids, 4, 1);
    scene.lists = reference::lists_of_polygons(scene.cell_ids, stars);
    const isochrone::Grid grid(context, scene.cell_ids, scene.pivot_ids);
    const isochrone::DropCounter counter(context);
    check_masks(context, scene, masks_from_polygons(context, grid, stars, {5, counter}), counter,
                {});
}

} // namespace

std::vector<Check> isochrone_checks() {
    return {
        list_check("isochrone i32 lists",
                   {.height = 5, .width = 7, .most_radius = 4, .list_width = 517}, 5,
                   {.sigma = 2, .edge = Edge::legacy}),
        list_check("isochrone f64 lists, sparse ids, wide window",
                   {.height = 2,
                    .width = 37,
                    .bands = 7,
                    .most_radius = 22,
                    .list_width = 70,
                    .list_dtype = DType::f64,
                    .id_step = 1000003,
                    .shuffled_lists = true},
                   35, {.missing = Missing::skip}),
        list_check("isochrone f32 lists by columns, narrow Gaussian",
                   {.height = 9,
                    .width = 5,
                    .bands = 2,
                    .most_radius = 5,
                    .list_width = 40,
                    .list_dtype = DType::f32},
                   9, {.sigma = 0.4, .edge = Edge::legacy}, true),
        list_check("isochrone i64 lists, ids of several cells",
                   {.height = 5,
                    .width = 6,
                    .most_radius = 1.4,
                    .list_width = 1,
                    .list_dtype = DType::i64,
                    .id_cells = 7},
                   3, {}),
        {"isochrone polygons", check_polygons},
    };
}

} // namespace powertrain::selftest

std::vector<powertrain::reference::Case> powertrain::reference::isochrone_cases() {
    return selftest::as_cases(selftest::isochrone_checks());
}
