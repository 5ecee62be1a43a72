#include "reference/cases/isochrone.hpp"

#include <algorithm>
#include <memory>

#include "reference/compare.hpp"
#include "support/require.hpp"

namespace powertrain::reference {
namespace {

using isochrone::Edge;
using isochrone::Missing;

struct SmoothingWork {
    SceneRecipe recipe{};
    std::size_t size = 31;
    isochrone::SmoothOptions options{.missing = Missing::zero};
    /// The lists lie on the device column by column.
    bool by_columns = false;
    /// Each run indexes the ids too.
    bool indexing = true;
    /// Catchments are stars of this radius, in place of the recipe's lists.
    double star_radius = 0;
};

/// All rows of a small raster, and twelve of a large one.
void require_means(const IsochroneScene& scene, const SmoothingWork& work, const HostView& got) {
    const std::size_t height = got.extent(1);
    const std::size_t checked =
        scene.cell_ids.size() < 10'000 ? height : std::min<std::size_t>(height, 12);
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < checked; ++row) {
        rows.push_back(row * (height - 1) / std::max<std::size_t>(checked - 1, 1));
    }
    const HostArray want = smooth_lists(scene, work.size, work.options, rows);
    for (std::size_t row = 0; row < checked; ++row) {
        require_match(concat("row ", rows[row]), got.select(1, rows[row]), want.select(1, row),
                      {.relative = 1e-5});
    }
}

void require_dropped(const isochrone::Dropped& got, const isochrone::Dropped& want) {
    require(got.cells == want.cells && got.size_needed == want.size_needed, "counted ", got.cells,
            " dropped cells and a size of ", got.size_needed, ", not ", want.cells, " and ",
            want.size_needed);
}

Trial smoothing_trial(const Context& context, const SmoothingWork& work) {
    IsochroneScene scene = make_scene(work.recipe);
    std::vector<isochrone::Catchment> stars;
    if (work.star_radius > 0) {
        stars = make_stars(scene.pivot_ids, work.star_radius, 1);
        scene.lists = lists_of_polygons(scene.cell_ids, stars);
    }
    const Array cell_ids = context.upload(scene.cell_ids);
    const Array pivot_ids = context.upload(scene.pivot_ids);
    const isochrone::Grid grid = isochrone::Grid::from_readers(context, cell_ids, pivot_ids);
    const Array lists = work.by_columns
                            ? context.upload(scene.lists.swap_axes(0, 1)).swap_axes(0, 1)
                            : context.upload(scene.lists);
    const Array bands = context.upload(scene.bands);
    GuardedOutputs outputs(context);
    const Array masks = outputs.add(DType::u32, masks_shape(grid, {work.size}));
    const Array means = outputs.add(DType::f32, bands.shape());
    const HostArray host_means(DType::f32, bands.shape());
    const auto counter = std::make_shared<isochrone::DropCounter>(context);

    const auto run = [=](const isochrone::Grid& on, const Reader& from, const Reader& values,
                         const Writer& out) {
        if (stars.empty()) {
            masks_from_lists_into(context, on, from, masks, {work.size, *counter});
        } else {
            masks_from_polygons_into(context, on, stars, masks, {work.size, *counter});
        }
        smooth_into(context, values, masks, out, work.options);
    };
    const SceneRecipe& recipe = work.recipe;
    const auto id_bytes = static_cast<double>(2 * cell_ids.bytes());
    return {.description = concat(recipe.width, 'x', recipe.height, ", ", recipe.bands, " bands, ",
                                  lists.dtype(), " lists ", lists.extent(1), " wide, window ",
                                  work.size, work.indexing ? ", with the indexing of ids" : ""),
            .run =
                [=] {
                    run(work.indexing ? isochrone::Grid::from_readers(context, cell_ids, pivot_ids)
                                      : grid,
                        lists, bands, means);
                },
            .reset =
                [=] {
                    outputs.poison();
                    *counter = isochrone::DropCounter(context);
                },
            .verify =
                [=] {
                    require_means(scene, work, means.download());
                    outputs.require_margins_intact();
                    if (cell_ids.size() < 10'000) {
                        require_dropped(counter->read(), count_dropped(scene, work.size));
                    }
                },
            .end_to_end =
                [=] {
                    run({context, scene.cell_ids, scene.pivot_ids}, scene.lists, scene.bands,
                        host_means);
                },
            .verify_end_to_end = [=] { require_means(scene, work, host_means); },
            .bytes = static_cast<double>(lists.bytes() + 2 * masks.bytes() + 2 * bands.bytes()) +
                     (work.indexing ? id_bytes : 0),
            .host_bytes_in = static_cast<double>(lists.bytes() + bands.bytes()) + id_bytes,
            .host_bytes_out = static_cast<double>(means.bytes()),
            .input = IsochroneInput{scene}};
}

Variant smoothing_test(const std::string& name, SmoothingWork work, bool heavy = false) {
    work.recipe.least_radius = 1;
    work.recipe.missing = 0.1;
    return {name, [=](const Setting& setting) { return smoothing_trial(setting.context, work); },
            heavy};
}

Variant timed_smoothing(const std::string& variant, SmoothingWork work, std::size_t side = 1000) {
    work.indexing = variant == "whole";
    const auto make = [=](const Setting& setting) {
        SmoothingWork sized = work;
        SceneRecipe& recipe = sized.recipe;
        recipe.width = setting.quick ? side / 4 : side;
        const std::size_t list_bytes =
            recipe.width * recipe.list_width * size_of(recipe.list_dtype);
        const std::size_t mask_bytes = recipe.width * work.size * ((work.size + 31) / 32) * 4;
        const std::size_t band_bytes = recipe.width * recipe.bands * 4;
        recipe.height = setting.fit(recipe.width, 2 * list_bytes + mask_bytes + 6 * band_bytes,
                                    std::max(list_bytes, mask_bytes));
        return smoothing_trial(setting.context, sized);
    };
    return {.name = variant.empty() ? "isochrone" : "isochrone-" + variant,
            .make = make,
            .neighbour = variant.empty() || work.indexing ? "" : "isochrone"};
}

std::vector<Variant> smoothing_tests() {
    return {
        smoothing_test("i32 lists",
                       {.recipe = {.height = 5, .width = 7, .most_radius = 4, .list_width = 517},
                        .size = 5,
                        .options = {.sigma = 2, .edge = Edge::legacy}}),
        smoothing_test("several groups",
                       {.recipe = {.height = 14,
                                   .width = 67,
                                   .most_radius = 5,
                                   .list_width = 517,
                                   .shuffled_lists = true},
                        .size = 9,
                        .options = {.sigma = 2, .edge = Edge::legacy}},
                       true),
        smoothing_test("f64 lists, sparse ids, wide window", {.recipe = {.height = 2,
                                                                         .width = 37,
                                                                         .bands = 9,
                                                                         .most_radius = 22,
                                                                         .list_width = 70,
                                                                         .list_dtype = DType::f64,
                                                                         .id_step = 1000003,
                                                                         .shuffled_lists = true},
                                                              .size = 35,
                                                              .options = {}}),
        smoothing_test("f32 lists by columns, narrow Gaussian",
                       {.recipe = {.height = 9,
                                   .width = 5,
                                   .bands = 2,
                                   .most_radius = 5,
                                   .list_width = 40,
                                   .list_dtype = DType::f32},
                        .size = 9,
                        .options = {.sigma = 0.4, .edge = Edge::legacy},
                        .by_columns = true}),
        smoothing_test("i64 lists, ids of several cells", {.recipe = {.height = 5,
                                                                      .width = 6,
                                                                      .most_radius = 1.4,
                                                                      .list_width = 1,
                                                                      .list_dtype = DType::i64,
                                                                      .id_cells = 4},
                                                           .size = 3}),
    };
}

std::vector<Variant> timed_smoothings() {
    return {
        timed_smoothing("", {}),
        timed_smoothing("whole", {}),
        timed_smoothing("odd", {.recipe = {.list_width = 587}}, 997),
        timed_smoothing("1-band", {.recipe = {.bands = 1}}),
        timed_smoothing("8-bands", {.recipe = {.bands = 8}}),
        timed_smoothing("12-bands", {.recipe = {.bands = 12}}),
        timed_smoothing("skip", {.recipe = {.missing = 0.02}, .options = {}}),
        timed_smoothing("legacy", {.options = {.edge = Edge::legacy}}),
        timed_smoothing("sigma-2", {.options = {.sigma = 2, .missing = Missing::zero}}),
        timed_smoothing(
            "window-15",
            {.recipe = {.least_radius = 2, .most_radius = 7, .list_width = 150}, .size = 15}),
        timed_smoothing("window-33", {.size = 33}),
        timed_smoothing(
            "window-63",
            {.recipe = {.least_radius = 8, .most_radius = 28, .list_width = 2400}, .size = 63},
            500),
        timed_smoothing("window-127",
                        {.recipe = {.least_radius = 16, .most_radius = 56, .list_width = 9600},
                         .size = 127,
                         .options = {.sigma = 28, .missing = Missing::zero}},
                        300),
        timed_smoothing("f32", {.recipe = {.list_dtype = DType::f32}}),
        timed_smoothing("f64", {.recipe = {.list_dtype = DType::f64}}),
        timed_smoothing("ids-by-row", {.recipe = {.order = IdOrder::rows}}),
        timed_smoothing("ids-shuffled", {.recipe = {.order = IdOrder::shuffled}}),
        timed_smoothing("ids-sparse", {.recipe = {.id_step = 1009}}),
        timed_smoothing("lists-shuffled", {.recipe = {.shuffled_lists = true}}),
    };
}

} // namespace

std::vector<Case> isochrone_cases() {
    SmoothingWork stars{.recipe = {.height = 6, .width = 7}, .size = 5, .star_radius = 4};
    const auto polygons = [=](const Setting& setting) {
        return smoothing_trial(setting.context, stars);
    };
    return {{.operation = "isochrone", .to_test = smoothing_tests(), .to_time = timed_smoothings()},
            {.operation = "isochrone", .to_test = {{"polygons", polygons}}},
            access_case()};
}

} // namespace powertrain::reference
