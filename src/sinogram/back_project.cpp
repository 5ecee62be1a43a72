#include "sinogram/back_project.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "runtime/builtin_kernel.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/stack.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// (cosine, sine, weight, sharpness) for each angle.
HostArray ray_table(const Projection& projection, Footprint footprint) {
    const std::vector<double> angles = projection.listed();
    const std::vector<double> weights = angle_weights(angles, projection.period);
    std::vector<float> rays;
    for (std::size_t index = 0; index < angles.size(); ++index) {
        const auto [cosine, sine] = direction_of(angles[index]);
        const double sharpness = 1 / std::max(std::abs(cosine), std::abs(sine));
        const double weight = footprint == Footprint::adjoint ? sharpness : weights[index];
        for (const double value : {cosine, sine, weight, sharpness}) {
            rays.push_back(static_cast<float>(value));
        }
    }
    return HostArray::copy_of({rays, {angles.size(), 4}});
}

/// A kernel that fills its lanes with slices pays only if nearly all of them hold one.
bool fills_lanes(const Context& context, std::size_t slices) {
    return 8 * slices >= 7 * round_up(slices, runtime::tuned(context, "sino.fbp.lanes"));
}

/// How many of so many slices go in one launch. The rest go by themselves, to a leaner kernel.
std::size_t slices_taken_together(const Context& context, std::size_t slices) {
    const std::size_t lanes = runtime::tuned(context, "sino.fbp.lanes");
    const std::size_t step = slices_per_item(context);
    if (slices > step) {
        return slices - slices % step;
    }
    return slices < lanes || fills_lanes(context, slices) ? slices : lanes;
}

struct TiledKernel {
    Kernel kernel;
    /// Pixels and slices for each work-item.
    Range share;
};

/// Work-items carry the tuned number of slices, or fewer if there are not so many.
TiledKernel tiled_kernel(const Context& context, const Shape& out, Footprint footprint) {
    const std::size_t slices = out[0];
    const auto tuned = [&](std::string_view row) { return runtime::tuned(context, row); };
    const std::size_t lanes = fills_lanes(context, slices) ? tuned("sino.fbp.lanes") : 1;
    const std::size_t planes = ceil_div(std::min(slices, slices_per_item(context)), lanes);
    const std::size_t pixels_x = tuned("sino.fbp.pixels_x");
    const std::size_t pixels_y =
        lanes > 1 ? tuned("sino.fbp.pixels_y")
                  : std::bit_floor(ceil_div(tuned("sino.fbp.lone_pixels_y"), planes));
    const Range group = runtime::fit_group(
        context.device(), {tuned(lanes > 1 ? "sino.fbp.group_x" : "sino.fbp.lone_group_x"),
                           tuned("sino.fbp.group_y")});
    Range blocks{tuned("sino.fbp.blocks_x"), ceil_div(tuned("sino.fbp.block_rows"), pixels_y)};
    const auto tiles = [&] {
        return ceil_div(out[2], pixels_x * blocks.x * group.x) *
               ceil_div(out[1], pixels_y * blocks.y * group.y) * ceil_div(slices, lanes * planes);
    };
    while (blocks.y > 1 && tiles() < context.device().compute_units) {
        blocks.y /= 2;
    }
    const Range share{pixels_x * blocks.x, pixels_y * blocks.y, lanes * planes};
    // The tile's diagonal, and columns for interpolation and rounding.
    const auto window = static_cast<std::size_t>(
        std::ceil(std::hypot(share.x * group.x - 1, share.y * group.y - 1)) + 4);
    const std::size_t angle_bytes =
        (window * std::max<std::size_t>(lanes, 2) * planes + 8) * sizeof(float);
    const std::size_t local =
        std::min(tuned("sino.fbp.local"), runtime::usable_local_memory(context.device()));
    const std::size_t batch = std::bit_floor(std::max<std::size_t>(local / angle_bytes, 1));
    const bool quads = lanes > 1 && pixels_y % 2 == 0 && tuned("sino.fbp.quads") == 1;
    return {runtime::builtin_kernel(context, "sinogram/back_project.cl", "back_project",
                                    {{"LANES", lanes},
                                     {"PLANES", planes},
                                     {"PIXELS_X", pixels_x},
                                     {"PIXELS_Y", pixels_y},
                                     {"BLOCKS_X", blocks.x},
                                     {"BLOCKS_Y", blocks.y},
                                     {"QUADS", quads},
                                     {"ADJOINT", footprint == Footprint::adjoint},
                                     {"WINDOW", window},
                                     {"BATCH", batch}},
                                    group),
            share};
}

void add_all_angles(const Context& context, const Projection& projection, const SliceFrame& frame,
                    Footprint footprint, const Array& in, const Array& out) {
    const Array rays = runtime::cached_array(context, projection.key("sino.rays", footprint),
                                             [&] { return ray_table(projection, footprint); });
    const auto [kernel, share] = tiled_kernel(context, out.shape(), footprint);
    const Range items =
        runtime::whole_groups(kernel, {ceil_div(frame.width(), share.x * kernel.group().x),
                                       ceil_div(frame.height(), share.y * kernel.group().y),
                                       ceil_div(in.extent(0), share.z)});
    // A launch is short, and its angles stay in the cache.
    const std::size_t launches =
        ceil_div(projection.count * share.z,
                 runtime::tuned(context, "sino.fbp.angles") * slices_per_item(context));
    // Adding 0 turns -0, which the kernel would take for negative, into 0.
    const float axis = static_cast<float>(projection.axis) + 0.0F;
    const float centre = static_cast<float>(frame.size - 1) / 2;
    const std::array middle{centre - static_cast<float>(frame.region.left),
                            centre - static_cast<float>(frame.region.top)};
    for (std::size_t launch = 0; launch < launches; ++launch) {
        const std::array span{as_int(projection.count * launch / launches),
                              as_int(projection.count * (launch + 1) / launches)};
        kernel(items, WithOffset{in}, steps_of(in), WithOffset{out}, steps_of(out), rays, span,
               axis, as_int(projection.columns),
               std::array{as_int(frame.width()), as_int(frame.height())}, middle,
               as_int(in.extent(0)));
    }
}

} // namespace

std::size_t slices_per_item(const Context& context) {
    return runtime::tuned(context, "sino.fbp.lanes") * runtime::tuned(context, "sino.fbp.planes");
}

std::size_t slices_per_batch(const Context& context, const Projection& projection,
                             std::size_t pixels) {
    const std::size_t sinogram = projection.count * projection.columns;
    const std::size_t wanted =
        (runtime::tuned(context, "sino.fbp.batch") << 20U) / std::max(pixels, sinogram);
    const std::size_t step = slices_per_item(context);
    const std::size_t fitting = context.device().max_allocation / sizeof(float) / sinogram;
    return std::clamp<std::size_t>(fitting, 1, std::max(wanted - wanted % step, step));
}

void back_project_stack(const Context& context, const Projection& projection,
                        const SliceFrame& frame, const Array& in, const Array& out,
                        Footprint footprint) {
    const std::size_t batch = slices_per_batch(context, projection, frame.width() * frame.height());
    for (std::size_t begin = 0, count = 0; begin < in.extent(0); begin += count) {
        count = slices_taken_together(context, std::min(batch, in.extent(0) - begin));
        add_all_angles(context, projection, frame, footprint, in.slice(0, begin, begin + count),
                       out.slice(0, begin, begin + count));
    }
}

} // namespace powertrain::sino
