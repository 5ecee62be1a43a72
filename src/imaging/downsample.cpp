#include <powertrain/raster.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include "imaging/raster_batch.hpp"
#include "runtime/array_checks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain {
namespace {

using imaging::RasterBatch;

constexpr std::size_t max_fused_levels = 3;

/// One read of a source that makes up to three levels.
class HalvingPass {
public:
    HalvingPass(const Context& context, const DownsampleOptions& options, std::uint32_t nodata,
                const RasterBatch& source, std::span<const RasterBatch> levels)
        : context_(context), options_(options), nodata_(nodata), source_(source), levels_(levels) {}

    /// Strips take what blocks leave: the right and the bottom edge, or everything.
    void run(Size block) const {
        const Size size = source_.size();
        const Size inside = block.width > 0 ? run_blocks(block) : Size{};
        run_strips(inside.width, 0, size.width, size.height);
        run_strips(0, inside.height, inside.width, size.height);
    }

private:
    /// Returns how much of the source they cover.
    [[nodiscard]] Size run_blocks(Size block) const {
        const bool aligned = runtime::row_alignment(source_.array(), 2) >= 16;
        const std::size_t slack = aligned ? 0 : ceil_div(16, source_.pixel_bytes());
        const Size size = source_.size();
        const Size count{(size.width - std::min(slack, size.width)) / block.width,
                         size.height / block.height};
        if (count.width == 0 || count.height == 0) {
            return {};
        }
        const Kernel kernel =
            runtime::builtin_kernel(context_, "imaging/downsample_blocks.cl", "downsample_blocks",
                                    defines(1)
                                        .add({"PIXELS", block.width})
                                        .add({"LEVELS", std::countr_zero(block.height)})
                                        .add({"ALIGNED", aligned}),
                                    group());
        launch(kernel, count, source_, levels_, corner(count.width, count.height));
        return {count.width * block.width, count.height * block.height};
    }

    void run_strips(std::size_t left, std::size_t top, std::size_t right,
                    std::size_t bottom) const {
        if (left == right || top == bottom) {
            return;
        }
        // Bytes are added in 16 bits and all else in 32, of which half as many fill a vector.
        const std::size_t lanes = ceil_div(runtime::tuned(context_, "downsample.lanes"),
                                           source_.array().dtype() == DType::u8 ? 1 : 2);
        const Kernel kernel = runtime::builtin_kernel(context_, "imaging/downsample.cl",
                                                      "downsample_strips", defines(lanes), group());
        // A strip too narrow for several levels makes one, and the next launch goes on from there.
        const std::size_t width = runtime::tuned(context_, "downsample.strip_width");
        const std::size_t step = width >> levels_.size() > 0 ? levels_.size() : 1;
        for (std::size_t done = 0; done < levels_.size(); done += step) {
            const std::size_t scale = std::size_t{1} << done;
            const std::array region{corner(left / scale, top / scale),
                                    corner(ceil_div(right, scale), ceil_div(bottom, scale))};
            const Size count{ceil_div(region[1][0] - region[0][0], width),
                             ceil_div(region[1][1] - region[0][1], std::size_t{1} << step)};
            launch(kernel, count, done == 0 ? source_ : levels_[done - 1],
                   levels_.subspan(done, step), region, static_cast<std::uint32_t>(width));
        }
    }

    template <class... Extent>
    void launch(const Kernel& kernel, Size items, const RasterBatch& from,
                std::span<const RasterBatch> to, const Extent&... extent) const {
        const RasterBatch& first = to.front();
        const RasterBatch& second = to[to.size() > 1 ? 1 : 0];
        const RasterBatch& third = to.back();
        const int rounds = options_.rounding == MeanRounding::nearest ? 3 : 0;
        kernel({items.width, items.height, from.images()},                //
               from.data(), from.row_stride(), from.image_stride(),       //
               first.data(), first.row_stride(), first.image_stride(),    //
               second.data(), second.row_stride(), second.image_stride(), //
               third.data(), third.row_stride(), third.image_stride(),    //
               static_cast<std::uint32_t>(to.size()), extent..., nodata_, rounds);
    }

    static std::array<std::uint32_t, 2> corner(std::size_t x, std::size_t y) {
        return {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y)};
    }

    [[nodiscard]] runtime::Defines defines(std::size_t lanes) const {
        return source_.defines(options_.nodata.has_value(), lanes)
            .add({"MODE", options_.reduction == Reduction::mode});
    }

    [[nodiscard]] Range group() const {
        return {runtime::tuned(context_, "downsample.group_x"),
                runtime::tuned(context_, "downsample.group_y")};
    }

    const Context& context_;
    const DownsampleOptions& options_;
    std::uint32_t nodata_;
    const RasterBatch& source_;
    std::span<const RasterBatch> levels_;
};

/// The tallest block of at most `bytes` with rows of whole 16-byte loads, or an empty one.
Size halving_block(std::size_t pixel_bytes, std::size_t bytes) {
    for (std::size_t rows = std::size_t{1} << max_fused_levels; rows > 1; rows /= 2) {
        const std::size_t pixels = std::max(rows, 16 / std::gcd(pixel_bytes, std::size_t{16}));
        if (pixels * rows * pixel_bytes <= bytes) {
            return {pixels, rows};
        }
    }
    return {};
}

void halve_repeatedly(std::string_view operation, const Context& context, const Array& image,
                      std::span<const Array> overviews, const DownsampleOptions& options) {
    imaging::raster_size(operation, image.shape());
    imaging::require_raster_dtype(operation, image.dtype());
    const std::uint32_t nodata =
        imaging::sample_bits(operation, "nodata", image.dtype(), options.nodata.value_or(0));
    Shape shape = image.shape();
    for (std::size_t index = 0; index < overviews.size(); ++index) {
        const Array& out = overviews[index];
        shape = downsample_shape(shape);
        require(out.dtype() == image.dtype() && out.shape() == shape, operation,
                ": expected an output of ", image.dtype(), ' ', shape, ", got ", out.dtype(), ' ',
                out.shape());
        const auto overlaps = [&](const Array& other) { return runtime::may_overlap(out, other); };
        require(!overlaps(image) && std::none_of(overviews.data(), &out, overlaps), operation,
                ": an output overlaps the input or another output");
    }

    RasterBatch source = RasterBatch::for_reading(context, image);
    const Size block =
        halving_block(source.pixel_bytes(), runtime::tuned(context, "downsample.block_bytes"));
    const std::size_t fused = block.height > 0
                                  ? static_cast<std::size_t>(std::countr_zero(block.height))
                                  : max_fused_levels;
    while (!overviews.empty()) {
        const std::size_t count = std::min(fused, overviews.size());
        std::array<RasterBatch, max_fused_levels> levels;
        for (std::size_t index = 0; index < count; ++index) {
            levels[index] = RasterBatch::for_writing(context, overviews[index]);
        }
        HalvingPass(context, options, nodata, source, {levels.data(), count}).run(block);
        for (const RasterBatch& level : levels) {
            level.finish(context);
        }
        source = levels[count - 1];
        overviews = overviews.subspan(count);
    }
}

} // namespace

Shape downsample_shape(const Shape& image) {
    const Size size = imaging::raster_size("downsample", image);
    return imaging::with_size(image, {ceil_div(size.width, 2), ceil_div(size.height, 2)});
}

Array downsample(const Context& context, const Array& image, const DownsampleOptions& options) {
    Array out = context.empty(image.dtype(), downsample_shape(image.shape()));
    downsample_into(context, image, out, options);
    return out;
}

void downsample_into(const Context& context, const Array& image, const Array& out,
                     const DownsampleOptions& options) {
    halve_repeatedly("downsample", context, image, {&out, 1}, options);
}

std::vector<Shape> pyramid_shapes(const Shape& image, const PyramidOptions& options) {
    require(options.min_size >= 1, "pyramid: the minimum size must be at least 1");
    const Size size = imaging::raster_size("pyramid", image);
    std::vector<Shape> shapes{image};
    for (std::size_t side = std::max(size.width, size.height);
         side > 1 && ceil_div(side, 2) >= options.min_size; side = ceil_div(side, 2)) {
        shapes.push_back(downsample_shape(shapes.back()));
    }
    return shapes;
}

std::vector<Array> pyramid(const Context& context, const Array& image,
                           const PyramidOptions& options) {
    std::vector<Array> levels;
    for (const Shape& shape : pyramid_shapes(image.shape(), options)) {
        levels.push_back(levels.empty() ? image : context.empty(image.dtype(), shape));
    }
    pyramid_into(context, image, std::span(levels).subspan(1),
                 {options.rounding, options.nodata, options.reduction});
    return levels;
}

void pyramid_into(const Context& context, const Array& image, std::span<const Array> overviews,
                  const DownsampleOptions& options) {
    halve_repeatedly("pyramid", context, image, overviews, options);
}

} // namespace powertrain
