#include <powertrain/raster.hpp>

#include "imaging/raster_batch.hpp"
#include "imaging/transform_plan.hpp"
#include "imaging/transform_tiles.hpp"
#include "runtime/array_checks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain {
namespace imaging {
namespace {

std::array<std::int32_t, 2> as_int2(std::size_t x, std::size_t y) {
    return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y)};
}

/// One launch over a part of the canvas.
struct TransformLaunch {
    const Context& context;
    const TransformPlan& plan;
    const RasterBatch& source;
    const RasterBatch& out;
    SourceMap map;

    template <class... More>
    void launch(const Kernel& kernel, Size items, const More&... more) const {
        kernel({items.width, items.height, out.images()}, //
               source.data(), source.row_stride(), source.image_stride(),
               as_int2(source.size().width, source.size().height), //
               out.data(), out.row_stride(), out.image_stride(),
               as_int2(out.size().width, out.size().height), map, plan.fill_bits, more...);
    }

    [[nodiscard]] Kernel kernel(std::string_view file, std::string_view name, const Range& group,
                                std::initializer_list<runtime::Define> more,
                                std::size_t lanes) const {
        runtime::Defines defines = source.defines(plan.nodata_bits.has_value(), lanes);
        defines.add({"LINEAR", plan.interpolation == Sampling::linear});
        for (const runtime::Define& define : more) {
            defines.add(define);
        }
        return runtime::builtin_kernel(context, file, name, defines, group);
    }

    void gather() const {
        const TransformTiles tiles(context, map, source.pixel_bytes());
        const Kernel tiled =
            kernel("imaging/transform.cl", "transform", tiles.group,
                   {{"TILE_X", tiles.tile.width},
                    {"TILE_Y", tiles.tile.height},
                    {"BOX_QUADS", tiles.quads},
                    {"FILL_DIFFERS", plan.nodata_bits.value_or(plan.fill_bits) != plan.fill_bits}},
                   tiles.lanes);
        const Range items = runtime::whole_groups(
            tiled, {ceil_div(out.size().width + tiles.run - 1, tiles.tile.width),
                    ceil_div(out.size().height, tiles.tile.height)});
        launch(tiled, {items.x, items.y}, plan.nodata_bits.value_or(0), tiles.box_offset,
               as_int2(tiles.box.width, tiles.box.height), static_cast<std::uint32_t>(tiles.pitch),
               LocalMemory{tiles.local_bytes()});
    }

    void scatter(const Window& held, const Window& part) const {
        const std::size_t run = runtime::tuned(context, "transform.scatter_run");
        const std::size_t lanes = runtime::tuned(context, "transform.scatter_lanes");
        const Range group{runtime::tuned(context, "transform.scatter_group_x"),
                          runtime::tuned(context, "transform.scatter_group_y")};
        launch(kernel("imaging/transform_scatter.cl", "transform_scatter", group, {{"RUN", run}},
                      lanes),
               {ceil_div(out.size().width, run * lanes), out.size().height}, plan.reach,
               plan.forward, as_int2(held.left, held.top), as_int2(part.left, part.top));
    }
};

} // namespace

void transform_part(const Context& context, const TransformPlan& plan, const Array& source,
                    const Window& held, const Array& out, const Window& part) {
    if (source.size() == 0) {
        fill(context, out, plan.fill);
        return;
    }
    SourceMap map =
        plan.map.from(static_cast<std::int64_t>(part.left), static_cast<std::int64_t>(part.top));
    map.u -= static_cast<std::int64_t>(held.left) * SourceMap::one;
    map.v -= static_cast<std::int64_t>(held.top) * SourceMap::one;
    const RasterBatch from = RasterBatch::for_reading(context, source);
    const RasterBatch to = RasterBatch::for_writing(context, out);
    const TransformLaunch launch{context, plan, from, to, map};
    if (plan.interpolation == Sampling::scatter) {
        launch.scatter(held, part);
    } else {
        launch.gather();
    }
    to.finish(context);
}

} // namespace imaging

Array transform(const Context& context, const Array& image, const TransformOptions& options) {
    Array out = context.empty(image.dtype(), transform_shape(image.shape(), options));
    transform_into(context, image, out, options);
    return out;
}

void transform_into(const Context& context, const Array& image, const Array& out,
                    const TransformOptions& options) {
    const imaging::TransformPlan plan(imaging::raster_size("transform", image.shape()),
                                      image.dtype(), options);
    require_layout("transform: the output", out, image.dtype(),
                   imaging::with_size(image.shape(), plan.canvas));
    require(!runtime::may_overlap(image, out), "transform: the output overlaps the input");
    imaging::transform_part(context, plan, image, {.size = plan.image}, out, {.size = plan.canvas});
}

} // namespace powertrain
