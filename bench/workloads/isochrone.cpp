#include <algorithm>
#include <cmath>
#include <memory>

#include "cuda/isochrone.hpp"
#include "isochrone/masks.hpp"
#include "reference/compare.hpp"
#include "reference/isochrone_scene.hpp"
#include "support/features.hpp"
#include "support/text.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

using reference::IdOrder;
using reference::IsochroneScene;

struct IsochroneCase {
    /// Its height and width are those of the full size.
    reference::SceneRecipe recipe{};
    std::size_t size = 31;
    isochrone::SmoothOptions options{};
    bool with_baselines = false;
};

struct IsochroneArrays {
    IsochroneScene scene;
    isochrone::Grid grid;
    Array lists;
    Array bands;
    Array masks;
    Array out;
};

void verify_isochrone_rows(const IsochroneArrays& arrays, const IsochroneCase& work) {
    constexpr std::size_t checked = 12;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < checked; ++row) {
        rows.push_back(row * (arrays.grid.height() - 1) / (checked - 1));
    }
    const HostArray want = reference::smooth_lists(arrays.scene, work.size, work.options, rows);
    const HostArray got = arrays.out.download();
    for (std::size_t row = 0; row < checked; ++row) {
        reference::require_match(concat("row ", rows[row]), got.select(1, rows[row]),
                                 want.select(1, row), {.relative = 1e-5});
    }
}

std::vector<Baseline> isochrone_baselines(const Setting& setting, const IsochroneScene& scene) {
    std::vector<Baseline> baselines;
    if constexpr (features::cuda) {
        auto original = [scene] {
            const HostArray raster = reference::stack_raster(scene);
            return cuda::isochrone_original(
                {raster.values<float>().data(), static_cast<int>(raster.extent(1)),
                 static_cast<int>(raster.extent(2)), scene.lists.values<int>().data(),
                 scene.lists.extent(0), static_cast<int>(scene.lists.extent(1)), 31, 7},
                nullptr);
        };
        if (setting.cuda) {
            baselines.push_back({"original", [original] { return original; }});
        }
    }
    auto scalar = [scene] {
        return host_milliseconds([&] { reference::smooth_lists(scene, 31); });
    };
    if (setting.quick || setting.context.device().kind == DeviceKind::cpu) {
        baselines.push_back({"reference", [scalar] { return scalar; }});
    }
    return baselines;
}

Job make_isochrone_job(const Setting& setting, const IsochroneCase& work) {
    reference::SceneRecipe recipe = work.recipe;
    recipe.width /= setting.quick ? 4 : 1;
    const std::size_t list_bytes = recipe.width * recipe.list_width * size_of(recipe.list_dtype);
    const std::size_t mask_bytes = recipe.width * isochrone::words_in_mask(work.size) * 4;
    const std::size_t band_bytes = recipe.width * recipe.bands * 4;
    recipe.height =
        setting.fit(recipe.height / (setting.quick ? 4 : 1),
                    2 * list_bytes + mask_bytes + 6 * band_bytes, std::max(list_bytes, mask_bytes));
    const Context& context = setting.context;
    const IsochroneScene scene = reference::make_scene(recipe);
    const isochrone::Grid grid(context, scene.cell_ids, scene.pivot_ids);
    const auto arrays = std::make_shared<IsochroneArrays>(
        IsochroneArrays{scene, grid, context.upload(scene.lists), context.upload(scene.bands),
                        context.empty(DType::u32, masks_shape(grid, {work.size})),
                        context.empty(DType::f32, scene.bands.shape())});
    const isochrone::MaskOptions counted{work.size, isochrone::DropCounter(context)};
    return {{.description = concat(recipe.width, 'x', recipe.height, ", ", recipe.bands, " bands, ",
                                   recipe.list_dtype, " lists ", recipe.list_width,
                                   " wide, window ", work.size),
             .run =
                 [=] {
                     masks_from_lists_into(context, arrays->grid, arrays->lists, arrays->masks,
                                           counted);
                     smooth_into(context, arrays->bands, arrays->masks, arrays->out, work.options);
                 },
             .reset =
                 [=] {
                     fill(context, arrays->masks, UINT32_MAX);
                     fill(context, arrays->out, -1);
                 },
             .verify = [=] { verify_isochrone_rows(*arrays, work); },
             .end_to_end =
                 [=] {
                     const isochrone::Grid fresh(context, scene.cell_ids, scene.pivot_ids);
                     arrays->lists.upload(scene.lists);
                     arrays->bands.upload(scene.bands);
                     masks_from_lists_into(context, fresh, arrays->lists, arrays->masks, counted);
                     smooth_into(context, arrays->bands, arrays->masks, arrays->out, work.options);
                     (void)arrays->out.download();
                 },
             .bytes = static_cast<double>(recipe.height *
                                          (list_bytes + 2 * mask_bytes + 2 * band_bytes))},
            work.with_baselines ? isochrone_baselines(setting, scene) : std::vector<Baseline>{}};
}

Workload isochrone_workload(const std::string& variant, IsochroneCase work,
                            std::size_t side = 1000) {
    work.recipe.height = side;
    work.recipe.width = side;
    return {.name = variant.empty() ? "isochrone" : "isochrone-" + variant,
            .make = [work](const Setting& setting) { return make_isochrone_job(setting, work); },
            .neighbour = variant.empty() ? "" : "isochrone"};
}

} // namespace

std::vector<Workload> isochrone_workloads() {
    Workload study = isochrone_workload("", {.with_baselines = true});
    study.gpu_target = {Target::Unit::times_baseline, 1000, "original"};
    study.cpu_target = {Target::Unit::times_baseline, 4, "reference"};
    return {
        study,
        isochrone_workload("odd", {.recipe = {.list_width = 587}}, 997),
        isochrone_workload("1-band", {.recipe = {.bands = 1}}),
        isochrone_workload("8-bands", {.recipe = {.bands = 8}}),
        isochrone_workload("12-bands", {.recipe = {.bands = 12}}),
        isochrone_workload("skip", {.recipe = {.missing = 0.02},
                                    .options = {.missing = isochrone::Missing::skip}}),
        isochrone_workload("legacy", {.options = {.edge = isochrone::Edge::legacy}}),
        isochrone_workload("sigma-2", {.options = {.sigma = 2}}),
        isochrone_workload(
            "window-15",
            {.recipe = {.least_radius = 2, .most_radius = 7, .list_width = 150}, .size = 15}),
        isochrone_workload("window-33", {.size = 33}),
        isochrone_workload(
            "window-63",
            {.recipe = {.least_radius = 8, .most_radius = 28, .list_width = 2400}, .size = 63},
            500),
        isochrone_workload("window-127",
                           {.recipe = {.least_radius = 16, .most_radius = 56, .list_width = 9600},
                            .size = 127,
                            .options = {.sigma = 28}},
                           300),
        isochrone_workload("f32", {.recipe = {.list_dtype = DType::f32}}),
        isochrone_workload("f64", {.recipe = {.list_dtype = DType::f64}}),
        isochrone_workload("ids-by-row", {.recipe = {.order = IdOrder::rows}}),
        isochrone_workload("ids-shuffled", {.recipe = {.order = IdOrder::shuffled}}),
        isochrone_workload("ids-sparse", {.recipe = {.id_step = 1009}}),
        isochrone_workload("lists-shuffled", {.recipe = {.shuffled_lists = true}}),
    };
}

} // namespace powertrain::bench
