#include <powertrain/sinogram/paganin.hpp>

#include <algorithm>
#include <cmath>

#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/row_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// From the middle outwards.
HostArray unsharp_taps(double sigma, std::size_t radius) {
    const auto height = [&](std::size_t tap) {
        return std::exp(-std::pow(static_cast<double>(tap) / sigma, 2) / 2);
    };
    double total = 1;
    for (std::size_t tap = 1; tap <= radius; ++tap) {
        total += 2 * height(tap);
    }
    HostArray taps(DType::f32, {radius + 1});
    for (std::size_t tap = 0; tap <= radius; ++tap) {
        taps.values<float>()[tap] = static_cast<float>(height(tap) / total);
    }
    return taps;
}

void sharpen_frames(const Context& context, const UnsharpOptions& options, const Array& in,
                    const Array& out) {
    const std::size_t radius = unsharp_reach(options);
    const Array taps =
        runtime::cached_array(context, runtime::TableKey("sino.unsharp", options.sigma),
                              [&] { return unsharp_taps(options.sigma, radius); });
    const std::size_t lanes = runtime::tuned(context, "sino.lanes");
    const Range items{ceil_div(in.extent(2), lanes), in.extent(1), in.extent(0)};
    const Array blurred = context.empty(DType::f32, {items.z, items.y, items.x * lanes});
    plain_kernel(context, "sinogram/unsharp.cl", "blur_across",
                 lanes)(items, WithOffset{in}, steps_of(in), WithOffset{blurred}, steps_of(blurred),
                        taps, as_int(radius), as_int(in.extent(2)));
    plain_kernel(context, "sinogram/unsharp.cl", "sharpen", lanes)(
        items, WithOffset{in}, steps_of(in), WithOffset{blurred}, steps_of(blurred),
        WithOffset{out}, steps_of(out), taps, as_int(radius), static_cast<float>(options.amount),
        as_int(in.extent(1)), as_int(in.extent(2)));
}

} // namespace

std::size_t unsharp_reach(const UnsharpOptions& options) {
    require(std::isfinite(options.amount) && options.amount >= 0,
            "sino unsharp: the amount must be 0 or more, not ", options.amount);
    require(options.sigma > 0 && options.sigma <= 64,
            "sino unsharp: sigma must be above 0 and at most 64, not ", options.sigma);
    return static_cast<std::size_t>(std::ceil(4 * options.sigma));
}

Array unsharp(const Context& context, const Reader& transmission, const UnsharpOptions& options) {
    Array out = context.empty(DType::f32, transmission.shape());
    unsharp_into(context, transmission, out, options);
    return out;
}

void unsharp_into(const Context& context, const Reader& transmission, const Writer& out,
                  const UnsharpOptions& options) {
    const StackExtents extents = radio_extents("sino unsharp", transmission.shape());
    unsharp_reach(options);
    require_step("sino unsharp", transmission, out, transmission.shape(), InPlace::allowed);
    const std::size_t pixels = std::min(std::size_t{1} << 23U, context.device().max_allocation / 4);
    const std::size_t batch = pixels / (extents.slices * round_up(extents.columns, 8));
    stream_slices(context, transmission, out, 1, [&](const Array& in, const Array& target) {
        in_batches(in, target, batch, [&](const Array& from, const Array& to) {
            sharpen_frames(context, options, from, to);
        });
    });
}

} // namespace powertrain::sino
