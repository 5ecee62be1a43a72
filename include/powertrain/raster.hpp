#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/geotransform.hpp>
#include <powertrain/size.hpp>

// Halving, pyramids and rigid turns. Images are (H, W), (H, W, C) or (N, H, W, C) of u8, u16, i16
// or f32, with any number of channels and up to 2^24 pixels a side. Results keep the input's type
// and axes. An output must not overlap the input.
namespace powertrain {

/// How the mean of integers becomes an integer.
enum class MeanRounding {
    /// Ties go up.
    nearest,
    /// Towards minus infinity.
    truncate,
};

/// What a block of 2x2 samples becomes.
enum class Reduction {
    mean,
    /// The most frequent sample, the first in reading order among equals: for classes and palettes.
    mode,
};

struct DownsampleOptions {
    MeanRounding rounding = MeanRounding::nearest;
    /// Samples of this value are left out, channel by channel; NaN matches any NaN. A block with no
    /// other sample gives it, and a mean that would equal it is moved one step off it.
    std::optional<double> nodata{};
    Reduction reduction = Reduction::mean;
};

/// Half of each side, rounded up.
POWERTRAIN_API Shape downsample_shape(const Shape& image);

/// Reduces each block of 2x2 pixels, or as much of it as exists, to one.
POWERTRAIN_API Array downsample(const Context& context, const Reader& image,
                                const DownsampleOptions& options = {});
POWERTRAIN_API void downsample_into(const Context& context, const Reader& image, const Writer& out,
                                    const DownsampleOptions& options = {});

struct PyramidOptions {
    /// Levels are added for as long as their longer side is at least this, down to 1x1. Left
    /// out, it is 512, but a COG goes on until one tile holds a level.
    std::optional<std::size_t> min_size{};
    /// As in DownsampleOptions.
    MeanRounding rounding = MeanRounding::nearest;
    std::optional<double> nodata{};
    Reduction reduction = Reduction::mean;
};

/// The shape of each level, the image's own first.
POWERTRAIN_API std::vector<Shape> pyramid_shapes(const Shape& image,
                                                 const PyramidOptions& options = {});

/// Level 0 is `image` itself, not a copy; each further level is the downsample of the one before.
POWERTRAIN_API std::vector<Array> pyramid(const Context& context, const Array& image,
                                          const PyramidOptions& options = {});
/// Writes levels 1 and up, as many as `overviews` holds.
POWERTRAIN_API void pyramid_into(const Context& context, const Array& image,
                                 std::span<const Array> overviews,
                                 const DownsampleOptions& options = {});
POWERTRAIN_API void pyramid_into(const Context& context, const Reader& image,
                                 std::span<const Writer> overviews,
                                 const DownsampleOptions& options = {});

enum class Canvas {
    /// Just holds the centres of the turned image's corner pixels, so `translate` has no effect.
    automatic,
    /// The input's size.
    same,
};

enum class Sampling {
    /// Blends the four nearest pixels, so edges fade into the fill. Integers round half up.
    linear,
    nearest,
    /// Moves each source pixel forwards in f32 and truncates. Of those that land together the last
    /// wins, and pixels that none hits keep the fill.
    scatter,
};

/// The centre of pixel (x, y) moves to (x cos - y sin, x sin + y cos) + translate.
struct TransformOptions {
    /// In radians, about the centre of pixel (0, 0); positive is clockwise on the screen.
    double angle = 0;
    /// Right and down, in pixels.
    std::array<double, 2> translate{};
    std::variant<Canvas, Size> canvas = Canvas::automatic;
    Sampling interpolation = Sampling::linear;
    /// The value outside the source. Left out, it is `nodata`, or else 0.
    std::optional<double> fill{};
    /// With it, `linear` gives nodata or the fill just where `nearest` would, and elsewhere blends
    /// only the samples that are valid.
    std::optional<double> nodata{};
};

/// Where a transform puts an image.
struct TransformPlacement {
    Size canvas{};
    /// The translation really applied, which is where the centre of pixel (0, 0) lands.
    std::array<double, 2> translate{};
};

POWERTRAIN_API TransformPlacement transform_placement(Size image, const TransformOptions& options);
POWERTRAIN_API Shape transform_shape(const Shape& image, const TransformOptions& options);

/// The result's geotransform, under which every pixel keeps its place on the ground.
POWERTRAIN_API GeoTransform transform_geotransform(const GeoTransform& geotransform, Size image,
                                                   const TransformOptions& options);

/// Turns and moves an image.
POWERTRAIN_API Array transform(const Context& context, const Reader& image,
                               const TransformOptions& options = {});
POWERTRAIN_API void transform_into(const Context& context, const Reader& image, const Writer& out,
                                   const TransformOptions& options = {});

} // namespace powertrain
