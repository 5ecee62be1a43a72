#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <powertrain/raster.hpp>

// The geometry of a transform, which also lets it run a part at a time.
namespace powertrain::imaging {

struct Window {
    std::size_t left = 0;
    std::size_t top = 0;
    Size size{};
};

/// Output pixel (x, y) looks at the source position (u + x cos + y sin, v - x sin + y cos). All
/// four have 32 bits of fraction, so any part of the output gets the very same positions.
struct SourceMap {
    static constexpr std::int64_t one = std::int64_t{1} << 32U;

    std::int64_t u = 0;
    std::int64_t v = 0;
    std::int64_t cos = 0;
    std::int64_t sin = 0;

    /// The map whose output pixel (0, 0) is this one's (x, y).
    [[nodiscard]] SourceMap from(std::int64_t x, std::int64_t y) const {
        return {u + x * cos + y * sin, v - x * sin + y * cos, cos, sin};
    }
    /// The least u and the least v over an output of this size.
    [[nodiscard]] std::array<std::int64_t, 2> least(Size out) const;
    /// How far the greatest lie beyond them.
    [[nodiscard]] std::array<std::int64_t, 2> span(Size out) const;
};

struct TransformPlan {
    /// Checks the options.
    TransformPlan(Size image_size, DType dtype, const TransformOptions& options);

    /// The part of the image that a part of the canvas needs. It may be empty.
    [[nodiscard]] Window source_of(const Window& part) const;
    /// The largest that source_of can be for a part of this size.
    [[nodiscard]] Size largest_source_of(Size part) const;

    /// From `part` of the canvas to the window `held` of the image.
    [[nodiscard]] SourceMap map_between(const Window& held, const Window& part) const;

    Size image;
    Size canvas;
    Sampling interpolation;
    SourceMap map;
    /// How far from a position the pixels that count may lie, in its units.
    std::int64_t reach = SourceMap::one;
    /// For scatter: the cosine, the sine and the translation.
    std::array<float, 4> forward{};
    double fill;
    std::uint64_t fill_bits = 0;
    /// Set only where nodata changes the result.
    std::optional<double> nodata;
    std::uint64_t nodata_bits = 0;
};

/// Writes `part` of the canvas to `out`, from `source`, which holds the window `held` of the image:
/// at least plan.source_of(part).
void transform_part(const Context& context, const TransformPlan& plan, const Array& source,
                    const Window& held, const Array& out, const Window& part);

} // namespace powertrain::imaging
