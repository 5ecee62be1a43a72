#include "sinogram/back_project.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "runtime/builtin_kernel.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/stack.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

std::size_t quadrant_of(const Projection& projection, std::size_t index) {
    const double turns = projection.angle(index) / 360;
    return static_cast<std::size_t>(4 * (turns - std::floor(turns))) % 4;
}

/// (cosine, sine, weight, row) for each angle, quadrant by quadrant. The adjoint's weight is also
/// its sharpness.
HostArray ray_table(const Projection& projection, Footprint footprint) {
    const std::vector<double> angles = projection.listed();
    const std::vector<double> weights = angle_weights(angles, projection.period);
    std::vector<std::size_t> rows(angles.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) {
        return quadrant_of(projection, a) < quadrant_of(projection, b);
    });
    std::vector<float> rays;
    for (const std::size_t row : rows) {
        const auto [cosine, sine] = direction_of(angles[row]);
        const double weight = footprint == Footprint::adjoint
                                  ? 1 / std::max(std::abs(cosine), std::abs(sine))
                                  : weights[row];
        for (const double value : {cosine, sine, weight, static_cast<double>(row)}) {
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
    // The adjoint's weights are no straight line between columns.
    const bool quads = footprint == Footprint::weighted && tuned("sino.fbp.quads") == 1;
    const std::size_t rows = lanes > 1
                                 ? tuned("sino.fbp.pixels_y")
                                 : std::bit_floor(ceil_div(tuned("sino.fbp.lone_pixels_y"),
                                                           quads ? ceil_div(planes, 2) : planes));
    const std::size_t pixels_y = round_up(rows, quads ? 2 : 1);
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
    const std::size_t angle_bytes = (window * (quads ? 2 : 1) * lanes * planes + 8) * sizeof(float);
    const std::size_t local =
        std::min(tuned("sino.fbp.local"), runtime::usable_local_memory(context.device()));
    const std::size_t batch = std::bit_floor(std::max<std::size_t>(local / angle_bytes, 1));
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
    const Range items = runtime::whole_groups(
        kernel, {ceil_div(frame.width() + frame.region.left % 2, share.x * kernel.group().x),
                 ceil_div(frame.height() + frame.region.top % 2, share.y * kernel.group().y),
                 ceil_div(in.extent(0), share.z)});
    // Adding 0 turns -0, which the kernel would take for negative, into 0.
    const float axis = static_cast<float>(projection.axis) + 0.0F;
    const float centre = static_cast<float>(frame.size - 1) / 2;
    const std::array middle{centre - static_cast<float>(frame.region.left),
                            centre - static_cast<float>(frame.region.top)};
    std::array<std::size_t, 4> counts{};
    for (std::size_t index = 0; index < projection.count; ++index) {
        ++counts[quadrant_of(projection, index)];
    }
    for (std::size_t quadrant = 0, first = 0; quadrant < 4; first += counts[quadrant++]) {
        // Whether the detector's column falls with a pixel's column, and with its row.
        const std::array<std::int32_t, 2> flips{quadrant == 1 || quadrant == 2, quadrant < 2};
        // Launches are short. They round a slice's sums, so they must not depend on the stack.
        const std::size_t count = counts[quadrant];
        const std::size_t launches = ceil_div(count, runtime::tuned(context, "sino.fbp.angles"));
        for (std::size_t launch = 0; launch < launches; ++launch) {
            const std::array span{as_int(first + count * launch / launches),
                                  as_int(first + count * (launch + 1) / launches)};
            kernel(items, WithOffset{in}, steps_of(in), WithOffset{out}, steps_of(out), rays, span,
                   flips, axis, as_int(projection.columns),
                   std::array{as_int(frame.width()), as_int(frame.height())}, middle,
                   std::array{as_int(frame.region.left % 2), as_int(frame.region.top % 2)},
                   as_int(in.extent(0)));
        }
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
