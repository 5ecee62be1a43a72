#include "sinogram/back_project.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "runtime/builtin_kernel.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/stack.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;

/// The rounding of a right angle must not push the edge rows of a slice off the detector.
float snapped(double cosine) {
    return std::abs(cosine) < 1e-12 ? 0.0F : static_cast<float>(cosine);
}

/// (cosine, sine, weight, 0) for each angle. The weight is half the gap between its neighbours.
HostArray ray_table(const Projection& projection) {
    const std::size_t count = projection.count;
    const double period = projection.period;
    HostArray table = HostArray::zeros(DType::f32, {count, 4});
    const auto rays = table.values<float>();
    std::vector<std::pair<double, std::size_t>> folded;
    for (std::size_t index = 0; index < count; ++index) {
        const double angle = projection.angles.empty()
                                 ? period * static_cast<double>(index) / static_cast<double>(count)
                                 : projection.angles[index];
        require(std::isfinite(angle), "sino: angle ", index, " is ", angle);
        rays[4 * index] = snapped(std::cos(angle * radians_per_degree));
        rays[4 * index + 1] = snapped(std::sin(angle * radians_per_degree));
        folded.emplace_back(angle - period * std::floor(angle / period), index);
    }
    std::sort(folded.begin(), folded.end());
    for (std::size_t place = 0; place < count; ++place) {
        const double before = place > 0 ? folded[place - 1].first : folded.back().first - period;
        const double after =
            place + 1 < count ? folded[place + 1].first : folded.front().first + period;
        rays[4 * folded[place].second + 2] =
            static_cast<float>((after - before) / 2 * radians_per_degree);
    }
    return table;
}

/// The slices that one work-item carries: `planes` vectors of `lanes`.
struct Depth {
    std::size_t lanes;
    std::size_t planes;

    [[nodiscard]] std::size_t slices() const { return lanes * planes; }
};

/// The tuned depth, or less if there are too few slices to fill it.
Depth depth_for(const Context& context, std::size_t slices) {
    const std::size_t lanes = slices > 1 ? runtime::tuned(context, "sino.fbp.lanes") : 1;
    const std::size_t planes = runtime::tuned(context, "sino.fbp.planes");
    return {lanes, slices > lanes * (planes - 1) && lanes > 1 ? planes : 1};
}

/// Zeros what the slices leave unfilled. Rows are an odd number of cache lines apart, so that the
/// angles do not evict each other.
Array plane_scratch(const Context& context, const Projection& projection, const Depth& depth,
                    std::size_t slices) {
    constexpr std::size_t line = 32;
    const std::size_t used = projection.columns * depth.lanes;
    const std::size_t pitch = (ceil_div(used + depth.lanes, line) | 1U) * line;
    const std::size_t count = ceil_div(slices, depth.slices()) * depth.planes;
    Array planes = context.empty(DType::f32, {count, projection.count, pitch});
    fill(context, planes.slice(2, used, used + depth.lanes), 0);
    if (slices % depth.slices() != 0) {
        fill(context, planes.slice(0, slices / depth.lanes, count), 0);
    }
    return planes;
}

void add_all_angles(const Context& context, const Projection& projection, const Depth& depth,
                    const Array& planes, const Array& out) {
    runtime::TableKey key("sino.rays", projection.count, projection.period);
    const Array rays = runtime::cached_array(context, key.with_list(projection.angles),
                                             [&] { return ray_table(projection); });
    const std::size_t pixels_x = runtime::tuned(context, "sino.fbp.pixels_x");
    const std::size_t pixels_y = runtime::tuned(context, "sino.fbp.pixels_y");
    const Kernel kernel = runtime::builtin_kernel(
        context, "sinogram/back_project.cl", "back_project",
        {{"LANES", depth.lanes},
         {"PLANES", depth.planes},
         {"PIXELS_X", pixels_x},
         {"PIXELS_Y", pixels_y}},
        {runtime::tuned(context, "sino.fbp.group_x"), runtime::tuned(context, "sino.fbp.group_y")});
    const std::size_t size = out.extent(1);
    const Range items{ceil_div(size, pixels_x * kernel.group().x) * kernel.group().x,
                      ceil_div(size, pixels_y * kernel.group().y) * kernel.group().y,
                      planes.extent(0) / depth.planes};
    // A launch is short, and its angles stay in the cache.
    const std::size_t launches =
        ceil_div(projection.count, runtime::tuned(context, "sino.fbp.angles"));
    for (std::size_t launch = 0; launch < launches; ++launch) {
        const std::array span{as_int(projection.count * launch / launches),
                              as_int(projection.count * (launch + 1) / launches)};
        kernel(items, WithOffset{planes}, steps_of(planes), WithOffset{out}, steps_of(out), rays,
               span, static_cast<float>(projection.axis), as_int(projection.columns), as_int(size),
               as_int(out.extent(0)));
    }
}

} // namespace

void back_project_slices(const Context& context, const Projection& projection,
                         FillPlanes fill_planes, const Array& out) {
    const std::size_t slice_pixels = out.extent(1) * out.extent(2);
    const std::size_t sinogram_pixels = projection.count * (projection.columns + 64);
    const std::size_t batch_pixels = std::min(runtime::tuned(context, "sino.fbp.batch") << 20U,
                                              context.device().max_allocation / sizeof(float));
    const std::size_t fitting = context.device().max_allocation / sizeof(float) / sinogram_pixels;
    for (std::size_t begin = 0; begin < out.extent(0);) {
        const std::size_t left = out.extent(0) - begin;
        Depth depth = depth_for(context, left);
        depth = depth.slices() <= fitting ? depth : depth_for(context, 1);
        const std::size_t wanted = batch_pixels / std::max(slice_pixels, sinogram_pixels);
        const std::size_t blocks =
            std::max<std::size_t>(std::min(wanted, left) / depth.slices(), 1);
        const std::size_t end = begin + std::min(left, blocks * depth.slices());

        const Array planes = plane_scratch(context, projection, depth, end - begin);
        fill_planes(begin, end, planes, depth.lanes);
        add_all_angles(context, projection, depth, planes, out.slice(0, begin, end));
        begin = end;
    }
}

} // namespace powertrain::sino
