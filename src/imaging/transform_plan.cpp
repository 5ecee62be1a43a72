#include "imaging/transform_plan.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/raster_batch.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace imaging {
namespace {

std::int64_t to_position(double pixels) {
    return std::llround(pixels * static_cast<double>(SourceMap::one));
}

/// The inverse of a turn by (cos, sin), which need not be of unit length, and a move.
SourceMap inverse_map(double cos, double sin, double right, double down) {
    const double scale = 1 / (cos * cos + sin * sin);
    return {to_position(-(cos * right + sin * down) * scale),
            to_position((sin * right - cos * down) * scale), to_position(cos * scale),
            to_position(sin * scale)};
}

/// Scatter's first row and column take pixels from up to three times as far.
std::int64_t source_margin(const TransformPlan& plan) {
    return plan.interpolation == Sampling::scatter ? 3 * plan.reach : plan.reach;
}

} // namespace

std::array<std::int64_t, 2> SourceMap::least(Size out) const {
    const auto last_x = static_cast<std::int64_t>(out.width - 1);
    const auto last_y = static_cast<std::int64_t>(out.height - 1);
    const auto down = [](std::int64_t step) { return std::min<std::int64_t>(step, 0); };
    return {u + last_x * down(cos) + last_y * down(sin),
            v + last_x * down(-sin) + last_y * down(cos)};
}

std::array<std::int64_t, 2> SourceMap::span(Size out) const {
    const auto last_x = static_cast<std::int64_t>(out.width - 1);
    const auto last_y = static_cast<std::int64_t>(out.height - 1);
    return {last_x * std::abs(cos) + last_y * std::abs(sin),
            last_x * std::abs(sin) + last_y * std::abs(cos)};
}

TransformPlan::TransformPlan(Size image_size, DType dtype, const TransformOptions& options)
    : image(image_size), interpolation(options.interpolation),
      fill(options.fill.value_or(options.nodata.value_or(0))) {
    if (options.nodata) {
        nodata_bits = sample_bits("transform", "nodata", dtype, *options.nodata);
        nodata = interpolation == Sampling::linear ? options.nodata : std::nullopt;
    }
    fill_bits = sample_bits("transform", "fill", dtype, fill);

    const TransformPlacement placement = transform_placement(image, options);
    canvas = placement.canvas;
    // From this far away nothing reaches the canvas, and positions cannot overflow.
    constexpr double far = 8.0 * max_raster_side;
    const double right = std::clamp(placement.translate[0], -far, far);
    const double down = std::clamp(placement.translate[1], -far, far);
    if (interpolation == Sampling::scatter) {
        const double angle = static_cast<float>(options.angle);
        require(std::isfinite(angle), "transform: scatter needs an angle that f32 can hold");
        forward = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle)),
                   static_cast<float>(right), static_cast<float>(down)};
        map = inverse_map(forward[0], forward[1], forward[2] - 0.5, forward[3] - 0.5);
        const auto extent =
            static_cast<double>(image.width + image.height + canvas.width + canvas.height);
        const double rounding = extent * 0x1p-22 + 0x1p-16;
        reach = to_position((std::abs(forward[0]) + std::abs(forward[1])) / 2 + rounding);
    } else {
        map = inverse_map(std::cos(options.angle), std::sin(options.angle), right, down);
        if (interpolation == Sampling::nearest) {
            map.u += SourceMap::one / 2;
            map.v += SourceMap::one / 2;
        }
    }
}

Window TransformPlan::source_of(const Window& part) const {
    const auto least = map.from(static_cast<std::int64_t>(part.left), //
                                static_cast<std::int64_t>(part.top))
                           .least(part.size);
    const auto span = map.span(part.size);
    const auto pixel = [](std::int64_t position, std::size_t side) {
        return std::min(static_cast<std::size_t>(std::max<std::int64_t>(position >> 32U, 0)), side);
    };
    const std::int64_t margin = source_margin(*this);
    const std::size_t left = pixel(least[0] - margin, image.width);
    const std::size_t top = pixel(least[1] - margin, image.height);
    return {left,
            top,
            {pixel(least[0] + span[0] + margin + SourceMap::one, image.width) - left,
             pixel(least[1] + span[1] + margin + SourceMap::one, image.height) - top}};
}

SourceMap TransformPlan::map_between(const Window& held, const Window& part) const {
    SourceMap moved =
        map.from(static_cast<std::int64_t>(part.left), static_cast<std::int64_t>(part.top));
    moved.u -= static_cast<std::int64_t>(held.left) * SourceMap::one;
    moved.v -= static_cast<std::int64_t>(held.top) * SourceMap::one;
    return moved;
}

Size TransformPlan::largest_source_of(Size part) const {
    const auto pixels = [&](std::int64_t span, std::size_t side) {
        return std::min(static_cast<std::size_t>((span + 2 * source_margin(*this)) >> 32U) + 2,
                        side);
    };
    const auto span = map.span(part);
    return {pixels(span[0], image.width), pixels(span[1], image.height)};
}

} // namespace imaging

TransformPlacement transform_placement(Size image, const TransformOptions& options) {
    imaging::raster_size("transform", {image.height, image.width});
    require(std::isfinite(options.angle), "transform: the angle must be finite, not ",
            options.angle);
    require(std::isfinite(options.translate[0]) && std::isfinite(options.translate[1]),
            "transform: the translation must be finite, not ", options.translate[0], ',',
            options.translate[1]);
    TransformPlacement placement{image, options.translate};
    if (const Size* size = std::get_if<Size>(&options.canvas)) {
        placement.canvas = *size;
    } else if (std::get<Canvas>(options.canvas) == Canvas::automatic) {
        const double cos = std::cos(options.angle);
        const double sin = std::sin(options.angle);
        const auto last_x = static_cast<double>(image.width - 1);
        const auto last_y = static_cast<double>(image.height - 1);
        // The small addition keeps a quarter turn from losing a pixel to rounding.
        const auto side = [](double across, double down) {
            return static_cast<std::size_t>(std::abs(across) + std::abs(down) + 1e-6) + 1;
        };
        const auto overhang = [](double across, double down) {
            return std::max(0.0, -across) + std::max(0.0, -down);
        };
        placement = {{side(cos * last_x, sin * last_y), side(sin * last_x, cos * last_y)},
                     {overhang(cos * last_x, -sin * last_y), overhang(sin * last_x, cos * last_y)}};
    }
    const auto [width, height] = placement.canvas;
    require(std::min(width, height) >= 1 && std::max(width, height) <= imaging::max_raster_side,
            "transform: the canvas must have 1 to ", imaging::max_raster_side,
            " pixels a side, not ", width, 'x', height);
    return placement;
}

Shape transform_shape(const Shape& image, const TransformOptions& options) {
    const Size size = imaging::raster_size("transform", image);
    return imaging::with_size(image, transform_placement(size, options).canvas);
}

GeoTransform transform_geotransform(const GeoTransform& geotransform, Size image,
                                    const TransformOptions& options) {
    const auto [right, down] = transform_placement(image, options).translate;
    const double cos = std::cos(options.angle);
    const double sin = std::sin(options.angle);
    // Where the canvas's top left corner lies in the source, counted from that one's corner.
    const double x = 0.5 - cos * (right + 0.5) - sin * (down + 0.5);
    const double y = 0.5 + sin * (right + 0.5) - cos * (down + 0.5);
    GeoTransform turned{};
    for (const std::size_t axis : {0U, 3U}) {
        const double per_column = geotransform[axis + 1];
        const double per_row = geotransform[axis + 2];
        turned[axis] = geotransform[axis] + per_column * x + per_row * y;
        turned[axis + 1] = per_column * cos - per_row * sin;
        turned[axis + 2] = per_column * sin + per_row * cos;
    }
    return turned;
}

} // namespace powertrain
