#include <powertrain/raster.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include "imaging/raster_batch.hpp"
#include "runtime/array_checks.hpp"
#include "runtime/driver.hpp"
#include "runtime/stream.hpp"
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

/// Returns the bits of nodata.
template <class Output>
std::uint32_t check_halving(std::string_view operation, const Reader& image,
                            std::span<const Output> overviews, const DownsampleOptions& options) {
    imaging::raster_size(operation, image.shape());
    imaging::require_raster_dtype(operation, image.dtype());
    const auto nodata = static_cast<std::uint32_t>(
        imaging::sample_bits(operation, "nodata", image.dtype(), options.nodata.value_or(0)));
    Shape shape = image.shape();
    for (std::size_t index = 0; index < overviews.size(); ++index) {
        const Output& out = overviews[index];
        shape = downsample_shape(shape);
        require(out.dtype() == image.dtype() && out.shape() == shape, operation,
                ": expected an output of ", image.dtype(), ' ', shape, ", got ", out.dtype(), ' ',
                out.shape());
        const auto overlaps = [&](const Endpoint& other) {
            return runtime::overlap_on_device(Writer(out), other);
        };
        require(!overlaps(image) &&
                    std::none_of(overviews.data(), &out,
                                 [&](const Writer& other) { return overlaps(other); }),
                operation, ": an output overlaps the input or another output");
    }
    return nodata;
}

void halve_repeatedly(const Context& context, const Array& image, std::span<const Array> overviews,
                      const DownsampleOptions& options, std::uint32_t nodata) {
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

/// Cuts between images, and between rows and columns at multiples of `side`.
Shape halving_grain(const Shape& image, std::size_t side) {
    return image.rank() == 4 ? Shape{1, side, side} : Shape{side, side};
}

Section halved_section(const Section& section) {
    const std::size_t rows = section.shape.rank() == 4 ? 1 : 0;
    Section halved{section.origin, downsample_shape(section.shape)};
    halved.origin[rows] /= 2;
    halved.origin[rows + 1] /= 2;
    return halved;
}

/// A piece is 2^levels rows high, so levels past these are made from a copy of the last.
constexpr std::size_t max_streamed_levels = 8;

void stream_halvings(const Context& context, Reader image, std::span<const Writer> overviews,
                     const DownsampleOptions& options, std::uint32_t nodata) {
    if (overviews.size() > max_streamed_levels) {
        std::vector<Writer> first(overviews.begin(), overviews.begin() + max_streamed_levels);
        const HostArray last(image.dtype(), first.back().shape());
        first.back() = last;
        stream_halvings(context, image, first, options, nodata);
        overviews[max_streamed_levels - 1].write_all(last);
        stream_halvings(context, last, overviews.subspan(max_streamed_levels), options, nodata);
        return;
    }
    std::vector<const Endpoint*> endpoints{&image};
    for (const Writer& out : overviews) {
        image = runtime::safe_from(image, out);
        endpoints.push_back(&out);
    }
    const std::vector<Section> sections = runtime::plan_sections(
        context, image.shape(),
        {.grain = halving_grain(image.shape(), std::size_t{1} << overviews.size())}, endpoints);
    const auto piece_at = [&](std::size_t index) {
        Section section = sections[index];
        runtime::Piece piece{{section_of(image, section)}};
        for (const Writer& out : overviews) {
            section = halved_section(section);
            piece.outputs.push_back(section_of(out, section));
        }
        return piece;
    };
    runtime::drive(context,
                   {sections.size(), piece_at, [&](std::size_t, auto inputs, auto outputs) {
                        halve_repeatedly(context, inputs[0], outputs, options, nodata);
                    }});
}

void halve_anywhere(std::string_view operation, const Context& context, const Reader& image,
                    std::span<const Writer> overviews, const DownsampleOptions& options) {
    const std::uint32_t nodata = check_halving(operation, image, overviews, options);
    // Sides of at most 2^24 give 24 levels; any more repeat the last.
    std::array<Array, 24> arrays;
    std::size_t count = 0;
    for (; count < std::min(overviews.size(), arrays.size()) &&
           overviews[count].on_device() != nullptr;
         ++count) {
        arrays[count] = *overviews[count].on_device();
    }
    if (image.on_device() != nullptr && count == overviews.size()) {
        halve_repeatedly(context, *image.on_device(), {arrays.data(), count}, options, nodata);
    } else if (!overviews.empty()) {
        stream_halvings(context, image, overviews, options, nodata);
    }
}

} // namespace

Shape downsample_shape(const Shape& image) {
    const Size size = imaging::raster_size("downsample", image);
    return imaging::with_size(image, {ceil_div(size.width, 2), ceil_div(size.height, 2)});
}

Array downsample(const Context& context, const Reader& image, const DownsampleOptions& options) {
    Array out = context.empty(image.dtype(), downsample_shape(image.shape()));
    downsample_into(context, image, out, options);
    return out;
}

void downsample_into(const Context& context, const Reader& image, const Writer& out,
                     const DownsampleOptions& options) {
    halve_anywhere("downsample", context, image, {&out, 1}, options);
}

std::vector<Shape> pyramid_shapes(const Shape& image, const PyramidOptions& options) {
    const std::size_t min_size = options.min_size.value_or(512);
    require(min_size >= 1, "pyramid: the minimum size must be at least 1");
    const Size size = imaging::raster_size("pyramid", image);
    std::vector<Shape> shapes{image};
    for (std::size_t side = std::max(size.width, size.height);
         side > 1 && ceil_div(side, 2) >= min_size; side = ceil_div(side, 2)) {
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
    halve_repeatedly(context, image, overviews, options,
                     check_halving("pyramid", image, overviews, options));
}

void pyramid_into(const Context& context, const Reader& image, std::span<const Writer> overviews,
                  const DownsampleOptions& options) {
    halve_anywhere("pyramid", context, image, overviews, options);
}

} // namespace powertrain
