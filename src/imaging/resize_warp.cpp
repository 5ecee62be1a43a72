#include <powertrain/resize.hpp>

#include <algorithm>
#include <cmath>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_steps.hpp"
#include "runtime/small_upload.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain {
namespace {

using InverseWarp = std::array<float, 9>;

InverseWarp inverse_warp(const Warp& map, std::size_t index) {
    const auto at = [&](std::size_t row, std::size_t column) {
        return map[row % 3 * 3 + column % 3];
    };
    Warp adjugate{};
    double determinant = 0;
    double magnitude = 0;
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column < 3; ++column) {
            const double first = at(row + 1, column + 1) * at(row + 2, column + 2);
            const double second = at(row + 1, column + 2) * at(row + 2, column + 1);
            adjugate[3 * column + row] = first - second;
            determinant += at(row, column) * (first - second);
            magnitude += std::abs(at(row, column)) * (std::abs(first) + std::abs(second));
        }
    }
    require(std::isfinite(magnitude), "warp: matrix ", index, " is not finite");
    require(std::abs(determinant) > 1e-14 * magnitude, "warp: matrix ", index, " is singular");
    // A map means the same at any scale, and at this one an affine map divides by exactly 1.
    const double unit =
        *std::max_element(adjugate.begin() + 6, adjugate.end(),
                          [](double one, double other) { return std::abs(one) < std::abs(other); });
    InverseWarp inverse{};
    std::transform(adjugate.begin(), adjugate.end(), inverse.begin(),
                   [&](double value) { return static_cast<float>(value / unit); });
    return inverse;
}

void launch_warps(const Context& context, const imaging::Frame& frame,
                  std::span<const InverseWarp> maps, const Array& out, const ResizeOptions& options,
                  Border border) {
    constexpr std::size_t per_launch = runtime::largest_small_upload / sizeof(InverseWarp);
    const std::size_t lanes = runtime::tuned(context, "resize.lanes");
    const std::size_t rows = runtime::tuned(context, "resize.warp_rows");
    runtime::Defines defines = imaging::step_defines(context, frame, options);
    defines.add({"ROWS", rows}).add({"REPEATS", border == Border::repeat});
    const Kernel kernel = runtime::builtin_kernel(context, "imaging/resize_warp.cl", "resize_warp",
                                                  defines, lanes == 1 ? Range{32, 4} : Range{16});
    for (std::size_t first = 0; first < maps.size(); first += per_launch) {
        const auto some = maps.subspan(first, std::min(per_launch, maps.size() - first));
        const Array part = out.slice(0, first, first + some.size());
        kernel(
            {ceil_div(options.size.width, lanes), ceil_div(options.size.height, rows), some.size()},
            WithOffset{frame.samples}, imaging::locate(frame, {.size = frame.size}),
            imaging::describe_decoding(options),
            runtime::upload_small(context, std::as_bytes(some)), WithOffset{part},
            imaging::describe_output(out, options.size, 1, options));
    }
}

} // namespace

Shape warp_batch_shape(const Shape& frame, std::size_t count, const ResizeOptions& options) {
    require(options.interpolation == Interpolation::linear && !options.antialias &&
                options.rounding == ResizeRounding::floating,
            "warp: it is always bilinear, so interpolation, antialias and rounding do not apply");
    require(!imaging::has_inner_rule(options) && !options.letterbox && !options.patches,
            "warp: inner, shortest, multiple, letterbox and patches do not apply");
    imaging::check_resize_options(options);
    const imaging::PictureAxes axes = imaging::picture_axes(frame, options);
    require(!options.nodata, "warp: it cannot leave nodata out");
    require(!imaging::weighs_by_alpha(options, axes.channels),
            "warp: it cannot weigh colours by alpha; give a background to lay the frame on");
    require(!axes.is_batch, "warp: the frame must be a single picture, but its shape is ", frame);
    return imaging::batch_shape(count, options.size,
                                imaging::result_channels(options, axes.channels), options.layout);
}

Array warp_batch(const Context& context, const Reader& frame, std::span<const Warp> maps,
                 const ResizeOptions& options, Border border) {
    Array out = context.empty(options.dtype, warp_batch_shape(frame.shape(), maps.size(), options));
    warp_batch_into(context, frame, maps, out, options, border);
    return out;
}

void warp_batch_into(const Context& context, const Reader& frame, std::span<const Warp> maps,
                     const Writer& out, const ResizeOptions& options, Border border) {
    require_layout("warp: the output", out, options.dtype,
                   warp_batch_shape(frame.shape(), maps.size(), options));
    imaging::check_resize_options(options, frame.dtype(),
                                  imaging::picture_axes(frame.shape(), options).channels);
    require(!runtime::overlap_on_device(frame, out), "warp: the output overlaps the input");
    std::vector<InverseWarp> inverses;
    inverses.reserve(maps.size());
    for (const Warp& map : maps) {
        inverses.push_back(inverse_warp(map, inverses.size()));
    }
    if (maps.empty()) {
        return;
    }
    runtime::with_whole_on_device(context, runtime::safe_from(frame, out), [&](const Array& whole) {
        const imaging::Frame readable = imaging::frame_of(context, whole, options);
        runtime::stream(
            context, whole, out, {.grain = {1}},
            [&](const Section& /*section*/) { return whole_section(whole.shape()); },
            [&](const Array& /*whole*/, const Array& part, const Section& section) {
                imaging::with_dense_rows(context, part, options, [&](const Array& dense) {
                    launch_warps(context, readable,
                                 std::span(inverses).subspan(section.origin[0], section.shape[0]),
                                 dense, options, border);
                });
            });
    });
}

} // namespace powertrain
