#include "imaging/raster_masked.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "imaging/raster_batch.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"
#include "support/sections.hpp"

namespace powertrain {
namespace imaging {
namespace {

/// One side of a Halving.
struct HalvedSide {
    HalvedSide(std::size_t from_side, std::size_t to_side, bool stretches)
        : from(from_side), to(to_side),
          excess(stretches && from > 1 ? static_cast<int>(from) - 2 * static_cast<int>(to) : 0) {}

    /// The first source pixel of result `begin`, and the one past the last of `end` - 1.
    [[nodiscard]] std::size_t first_source(std::size_t begin) const {
        return 2 * begin - (excess < 0 && begin > 0 ? 1 : 0);
    }
    [[nodiscard]] std::size_t end_source(std::size_t end) const {
        return std::min(2 * end + (excess > 0 ? 1 : 0), from);
    }

    /// The kernel's `axis` and `unit`, for results from `begin` on whose source starts the array.
    [[nodiscard]] std::array<std::int32_t, 4> axis(std::size_t begin) const {
        const auto first = static_cast<std::int32_t>(begin);
        const auto left = static_cast<std::int32_t>(to - begin);
        return excess == 0  ? std::array{0, 1, 0, 0}
               : excess > 0 ? std::array{0, left, first + 1, -1}
                            : std::array{begin > 0 ? 0 : -1, first, left - 1, 1};
    }
    [[nodiscard]] float unit() const { return excess == 0 ? 1 : 1 / static_cast<float>(to); }

    std::size_t from;
    std::size_t to;
    /// from - 2 to, if the grid is stretched.
    int excess;
};

/// What the two weighted kernels share.
struct WeightedLaunch {
    const Context& context;
    const MaskedImage& source;
    const MaskedImage& out;
    std::optional<double> nodata;
    bool skips_nan;
    bool mode = false;

    template <class... More>
    void run(std::string_view file, std::string_view name, const More&... more) const {
        const DType dtype = source.pixels.dtype();
        const bool wide = size_of(dtype) >= 4 && dtype != DType::f32;
        const bool in_lanes = runtime::tuned(context, "transform.lanes") > 1;
        const std::size_t lanes = in_lanes && !wide ? 8 : 1;
        const std::size_t run = runtime::tuned(context, "raster.weighted_run");
        const bool masked = source.mask.size() > 0;
        const Kernel kernel = runtime::builtin_kernel(
            context, file, name,
            {{"SAMPLE", dtype == DType::f64 ? DType::u64 : dtype},
             {"SAMPLE_BYTES", size_of(dtype)},
             {"IS_FLOAT", is_floating(dtype)},
             {"IS_SIGNED", dtype == DType::i32 || dtype == DType::i64},
             {"HAS_NODATA", nodata.has_value()},
             {"SKIPS_NAN", is_floating(dtype) && (skips_nan || std::isnan(nodata.value_or(0)))},
             {"HAS_ALPHA", source.alpha.has_value()},
             {"HAS_MASK", masked},
             {"MODE", mode},
             {"LANES", lanes},
             {"RUN", run}},
            {runtime::tuned(context, "downsample.group_x"),
             runtime::tuned(context, "downsample.group_y")});
        const auto batch = [](const Array& image) {
            return image.reshape(nhwc_shape(image.shape()));
        };
        const auto strides = [](const Array& image) {
            return std::array<std::int64_t, 4>{image.stride(0), image.stride(1), image.stride(2),
                                               image.stride(3)};
        };
        const auto size = [](const Array& image) {
            return std::array{static_cast<std::int32_t>(image.extent(2)),
                              static_cast<std::int32_t>(image.extent(1))};
        };
        const Array from = batch(source.pixels);
        const Array to = batch(out.pixels);
        const Array from_mask = masked ? batch(source.mask) : from;
        const Array to_mask = masked ? batch(out.mask) : to;
        kernel({ceil_div(to.extent(2), lanes * run) * to.extent(3), to.extent(1), to.extent(0)},
               WithOffset{from}, strides(from), WithOffset{from_mask}, strides(from_mask),
               size(from), WithOffset{to}, strides(to), WithOffset{to_mask}, strides(to_mask),
               size(to), static_cast<std::int32_t>(to.extent(3)),
               static_cast<std::int32_t>(source.alpha.value_or(0)),
               sample_bits("raster", "nodata", dtype, nodata.value_or(0)), more...);
    }
};

bool is_bare(const MaskedImage& image) {
    return is_raster_dtype(image.pixels.dtype()) && image.mask.size() == 0 && !image.alpha;
}

/// Moves samples of any type without looking at them, by as much of each as the kernels take.
void move_samples(const Context& context, const TransformPlan& plan, const Array& source,
                  const Window& held, const Array& out, const Window& part) {
    if (is_raster_dtype(out.dtype())) {
        transform_part(context, plan, source, held, out, part);
        return;
    }
    const DType piece_type = size_of(out.dtype()) == 1 ? DType::u8 : DType::u16;
    const std::size_t pieces = size_of(out.dtype()) / size_of(piece_type);
    for (std::size_t piece = 0; piece < pieces; ++piece) {
        const auto piece_of = [&](const Array& image) {
            Strides strides = image.strides();
            for (std::ptrdiff_t& stride : strides) {
                stride *= static_cast<std::ptrdiff_t>(pieces);
            }
            return context.wrap(image.buffer(), {piece_type, image.shape(), strides},
                                image.offset() * pieces + piece);
        };
        const bool low_first = std::endian::native == std::endian::little;
        TransformPlan of_piece = plan;
        of_piece.fill_bits = plan.fill_bits >> 16 * (low_first ? piece : pieces - 1 - piece) &
                             (piece_type == DType::u8 ? UINT8_MAX : UINT16_MAX);
        of_piece.fill = static_cast<double>(of_piece.fill_bits);
        transform_part(context, of_piece, source.size() > 0 ? piece_of(source) : source, held,
                       piece_of(out), part);
    }
}

ImagePart whole_image(std::string_view operation, const MaskedImage& image) {
    const Size size = raster_size(operation, image.pixels.shape());
    Shape of_mask = nhwc_shape(image.pixels.shape());
    require(image.alpha.value_or(0) < std::exchange(of_mask[3], 1), operation, ": the image ",
            image.pixels.shape(), " has no such channel for alpha");
    require(image.pixels.dtype() != DType::f16, operation, ": f16 is not supported");
    require(image.mask.size() == 0 || (image.mask.dtype() == DType::u8 && image.mask.rank() >= 2 &&
                                       nhwc_shape(image.mask.shape()) == of_mask),
            operation, ": the image ", image.pixels.shape(), " needs a mask of u8 with one ",
            "channel, not ", image.mask.dtype(), ' ', image.mask.shape());
    return {image, {.size = size}};
}

void require_masked_output(std::string_view operation, const MaskedImage& image,
                           const MaskedImage& out, Size size) {
    require_layout(concat(operation, ": the output"), out.pixels, image.pixels.dtype(),
                   with_size(image.pixels.shape(), size));
    require((image.mask.size() > 0) == (out.mask.size() > 0), operation,
            ": the input and the output must both have a mask, or neither");
    require(!runtime::overlap_on_device(Reader(image.pixels), Reader(out.pixels)) &&
                !runtime::overlap_on_device(Reader(image.mask), Reader(out.mask)),
            operation, ": the output overlaps the input");
}

} // namespace

Window Halving::source_of(const Window& part) const {
    const HalvedSide across(from.width, to.width, stretches);
    const HalvedSide down(from.height, to.height, stretches);
    const std::size_t left = across.first_source(part.left);
    const std::size_t top = down.first_source(part.top);
    return {left,
            top,
            {across.end_source(part.left + part.size.width) - left,
             down.end_source(part.top + part.size.height) - top}};
}

ImagePart part_of(const ImagePart& held, const Window& window) {
    const auto cut = [&](const Array& image) {
        const Shape corner =
            with_size(filled_shape(image.rank(), 0),
                      {window.left - held.window.left, window.top - held.window.top});
        return section_of(image, {corner, with_size(image.shape(), window.size)});
    };
    const MaskedImage& image = held.image;
    return {{cut(image.pixels), image.mask.size() > 0 ? cut(image.mask) : Array(), image.alpha},
            window};
}

void halve_masked_part(const Context& context, const Halving& halving, const ImagePart& held,
                       const ImagePart& out, const DownsampleOptions& options, bool skips_nan) {
    const MaskedImage source = part_of(held, halving.source_of(out.window)).image;
    const HalvedSide across(halving.from.width, halving.to.width, halving.stretches);
    const HalvedSide down(halving.from.height, halving.to.height, halving.stretches);
    const bool has_nan = skips_nan && is_floating(source.pixels.dtype());
    if (is_bare(source) && across.excess == 0 && down.excess == 0 &&
        (!has_nan || std::isnan(options.nodata.value_or(NAN)))) {
        downsample_into(context, source.pixels, out.image.pixels,
                        {options.rounding, has_nan ? NAN : options.nodata, options.reduction});
        return;
    }
    WeightedLaunch{context,        source,    out.image,
                   options.nodata, skips_nan, options.reduction == Reduction::mode}
        .run("imaging/downsample_weighted.cl", "downsample_weighted", across.axis(out.window.left),
             down.axis(out.window.top), std::array{across.unit(), down.unit()},
             std::int32_t{options.rounding == MeanRounding::nearest});
}

void transform_masked_part(const Context& context, const TransformPlan& plan, const ImagePart& held,
                           const ImagePart& out, bool skips_nan) {
    const MaskedImage& source = held.image;
    const bool has_nan = skips_nan && is_floating(out.image.pixels.dtype());
    if (plan.interpolation != Sampling::linear || source.pixels.size() == 0 ||
        (is_bare(source) && (!has_nan || std::isnan(plan.nodata.value_or(0))))) {
        move_samples(context, plan, source.pixels, held.window, out.image.pixels, out.window);
        if (out.image.mask.size() > 0) {
            TransformPlan of_mask = plan;
            of_mask.fill = 0;
            of_mask.fill_bits = 0;
            transform_part(context, of_mask, source.mask, held.window, out.image.mask, out.window);
        }
        return;
    }
    WeightedLaunch{context, source, out.image, plan.nodata, skips_nan}.run(
        "imaging/transform_weighted.cl", "transform_weighted",
        plan.map_between(held.window, out.window), plan.fill_bits);
}

} // namespace imaging

void overview_into(const Context& context, const MaskedImage& image, const MaskedImage& out,
                   const DownsampleOptions& options) {
    const imaging::ImagePart from = imaging::whole_image("overview", image);
    const imaging::ImagePart to = imaging::whole_image("overview", out);
    const imaging::Halving halving{from.window.size, to.window.size, true};
    const auto is_half = [](std::size_t half, std::size_t side) {
        return half == side / 2 || half == ceil_div(side, 2);
    };
    require(is_half(halving.to.width, halving.from.width) &&
                is_half(halving.to.height, halving.from.height),
            "overview: the output ", out.pixels.shape(), " is not half of ", image.pixels.shape());
    imaging::require_masked_output("overview", image, out, halving.to);
    imaging::halve_masked_part(context, halving, from, to, options, true);
}

void masked_transform_into(const Context& context, const MaskedImage& image, const MaskedImage& out,
                           const TransformOptions& options) {
    const imaging::ImagePart from = imaging::whole_image("transform", image);
    const imaging::TransformPlan plan(from.window.size, image.pixels.dtype(), options);
    imaging::require_masked_output("transform", image, out, plan.canvas);
    imaging::transform_masked_part(context, plan, from, imaging::whole_image("transform", out),
                                   true);
}

} // namespace powertrain
