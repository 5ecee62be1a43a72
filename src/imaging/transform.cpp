#include <powertrain/raster.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include "imaging/raster_batch.hpp"
#include "imaging/transform_plan.hpp"
#include "imaging/transform_tiles.hpp"
#include "runtime/stream.hpp"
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
               as_int2(out.size().width, out.size().height), map,
               static_cast<std::uint32_t>(plan.fill_bits), more...);
    }

    [[nodiscard]] Kernel kernel(std::string_view file, std::string_view name, const Range& group,
                                std::initializer_list<runtime::Define> more,
                                std::size_t lanes) const {
        runtime::Defines defines = source.defines(plan.nodata.has_value(), lanes);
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
                    {"FILL_DIFFERS", plan.nodata && plan.nodata_bits != plan.fill_bits}},
                   tiles.lanes);
        const Range items = runtime::whole_groups(
            tiled, {ceil_div(out.size().width + tiles.run - 1, tiles.tile.width),
                    ceil_div(out.size().height, tiles.tile.height)});
        launch(tiled, {items.x, items.y}, static_cast<std::uint32_t>(plan.nodata_bits),
               tiles.box_offset, as_int2(tiles.box.width, tiles.box.height),
               static_cast<std::uint32_t>(tiles.pitch), LocalMemory{tiles.local_bytes()});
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
    const RasterBatch from = RasterBatch::for_reading(context, source);
    const RasterBatch to = RasterBatch::for_writing(context, out);
    const TransformLaunch launch{context, plan, from, to, plan.map_between(held, part)};
    if (plan.interpolation == Sampling::scatter) {
        launch.scatter(held, part);
    } else {
        launch.gather();
    }
    to.finish(context);
}

/// Of square tiles whose source, at most twice as large, fits on the device with room to spare.
std::size_t streamed_tile_side(const Device& device, const ArrayLayout& image) {
    const std::size_t pixel_bytes = nhwc_shape(image.shape())[3] * size_of(image.dtype());
    const std::size_t pixels =
        std::min<std::size_t>(device.max_allocation / 4, 16U << 20U) / pixel_bytes;
    return std::bit_floor(static_cast<std::size_t>(std::sqrt(static_cast<double>(pixels + 1))));
}

} // namespace imaging

Array transform(const Context& context, const Reader& image, const TransformOptions& options) {
    Array out = context.empty(image.dtype(), transform_shape(image.shape(), options));
    transform_into(context, image, out, options);
    return out;
}

void transform_into(const Context& context, const Reader& image, const Writer& out,
                    const TransformOptions& options) {
    imaging::require_raster_dtype("transform", image.dtype());
    const imaging::TransformPlan plan(imaging::raster_size("transform", image.shape()),
                                      image.dtype(), options);
    require_layout("transform: the output", out, image.dtype(),
                   imaging::with_size(image.shape(), plan.canvas));
    require(!runtime::overlap_on_device(image, out), "transform: the output overlaps the input");
    const std::size_t rows = image.rank() == 4 ? 1 : 0;
    const auto window_of = [&](const Section& section) {
        return imaging::Window{section.origin[rows + 1],
                               section.origin[rows],
                               {section.shape[rows + 1], section.shape[rows]}};
    };
    const auto source_of = [&](const Section& section) {
        const imaging::Window held = plan.source_of(window_of(section));
        return Section{imaging::with_size(section.origin, {held.left, held.top}),
                       imaging::with_size(section.shape, held.size)};
    };
    const auto launch = [&](const Array& source, const Array& part, const Section& section) {
        const imaging::Window window = window_of(section);
        imaging::transform_part(context, plan, source, plan.source_of(window), part, window);
    };
    const Device& device = context.device();
    if (image.on_device() == nullptr &&
        image.bytes() > std::min(device.max_allocation, device.memory / 4)) {
        const std::size_t side = imaging::streamed_tile_side(device, image);
        const Shape tile = rows == 1 ? Shape{1, side, side} : Shape{side, side};
        runtime::stream(context, image, out, {.grain = tile, .single_grains = true}, source_of,
                        launch);
        return;
    }
    // Every band of the result crosses much of the image, which is therefore sent only once.
    runtime::with_whole_on_device(context, runtime::safe_from(image, out), [&](const Array& whole) {
        runtime::stream(context, whole, out, {.grain = rows == 1 ? Shape{1, 128} : Shape{128}},
                        source_of, launch);
    });
}

} // namespace powertrain
