#include <powertrain/raster.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "imaging/raster_batch.hpp"
#include "imaging/transform_plan.hpp"
#include "runtime/array_checks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain {
namespace imaging {
namespace {

std::array<std::int32_t, 2> as_int2(std::size_t x, std::size_t y) {
    return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y)};
}

/// The local memory of transform.cl, which holds a tile's source at any angle.
struct TileBox {
    TileBox(Size tile_size, std::size_t pixel_bytes, std::size_t lanes)
        : tile(tile_size), run(lanes > 1 ? 1 : 4 / std::gcd(pixel_bytes, std::size_t{4})),
          rows(static_cast<std::size_t>(std::hypot(tile.width + run - 2, tile.height - 1)) + 3),
          quads(ceil_div(rows * pixel_bytes, 16)), pitch(quads * 4) {
        if (lanes > 1) {
            pitch += 4; // Taps are read as whole words, which may end past the last pixel.
            return;
        }
        // Over all angles, these pitches let a warp's taps share the fewest of the 32 banks.
        while (pitch % 32 != 28 / run && pitch % 32 != 32 - 28 / run) {
            ++pitch;
        }
    }

    [[nodiscard]] std::size_t bytes() const { return rows * pitch * 4; }

    Size tile;
    /// The fewest pixels that fill whole words. A row's tiles move left by less than this.
    std::size_t run;
    std::size_t rows;
    std::size_t quads;
    std::size_t pitch;
};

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

    [[nodiscard]] Range group(std::string_view row_x, std::string_view row_y) const {
        return {runtime::tuned(context, row_x), runtime::tuned(context, row_y)};
    }

    /// The tuned tile, or the largest below it whose box has room.
    [[nodiscard]] TileBox tile_box(std::size_t lanes) const {
        const std::size_t room =
            std::min(runtime::tuned(context, "transform.box_bytes"), context.device().local_memory);
        Size tile{runtime::tuned(context, "transform.tile_x"),
                  runtime::tuned(context, "transform.tile_y")};
        while (TileBox(tile, source.pixel_bytes(), lanes).bytes() > room && tile.width > 16) {
            (tile.width > tile.height ? tile.width : tile.height) /= 2;
        }
        return {tile, source.pixel_bytes(), lanes};
    }

    void gather() const {
        const std::size_t lanes = runtime::tuned(context, "transform.lanes");
        const TileBox box = tile_box(lanes);
        Range sharers = group("transform.group_x", "transform.group_y");
        sharers.x = std::min(sharers.x, box.tile.width / box.run);
        const Kernel tiled =
            kernel("imaging/transform.cl", "transform", sharers,
                   {{"TILE_X", box.tile.width},
                    {"TILE_Y", box.tile.height},
                    {"BOX_ROWS", box.rows},
                    {"BOX_QUADS", box.quads},
                    {"PITCH", box.pitch},
                    {"FILL_DIFFERS", plan.nodata_bits.value_or(plan.fill_bits) != plan.fill_bits}},
                   lanes);
        const Size covered{box.tile.width + box.run - 1, box.tile.height};
        const SourceMap steps{.cos = map.cos, .sin = map.sin};
        const auto offset = steps.from(1 - static_cast<std::int64_t>(box.run), 0).least(covered);
        const auto span = steps.span(covered);
        const auto pixels = [](std::int64_t length) {
            return static_cast<std::size_t>(length >> 32U) + 3;
        };
        const Range items =
            runtime::whole_groups(tiled, {ceil_div(out.size().width + box.run - 1, box.tile.width),
                                          ceil_div(out.size().height, box.tile.height)});
        launch(tiled, {items.x, items.y}, plan.nodata_bits.value_or(0), offset,
               as_int2(pixels(span[0]), pixels(span[1])));
    }

    void scatter(const Window& held, const Window& part) const {
        const std::size_t run = runtime::tuned(context, "transform.scatter_run");
        const std::size_t lanes = runtime::tuned(context, "transform.scatter_lanes");
        launch(kernel("imaging/transform_scatter.cl", "transform_scatter",
                      group("transform.scatter_group_x", "transform.scatter_group_y"),
                      {{"RUN", run}}, lanes),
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
