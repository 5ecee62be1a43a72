#include "imaging/resize_geometry.hpp"

#include <algorithm>
#include <cmath>

#include "support/arithmetic.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace {

double as_length(std::size_t side) {
    return static_cast<double>(side);
}

/// At least 1, and small enough to be refused rather than to wrap round.
std::size_t as_side(double length) {
    return static_cast<std::size_t>(std::clamp(length, 1.0, 1e12));
}

// std::nearbyint takes ties to the even side, as Python's round() does.

Size inner_by_edges(Size source, double shortest, std::optional<std::size_t> longest) {
    const double shorter = as_length(std::min(source.width, source.height));
    const double longer = as_length(std::max(source.width, source.height));
    const double edge = longest && longer / shorter * shortest > as_length(*longest)
                            ? as_length(*longest) * shorter / longer
                            : shortest;
    if (std::nearbyint(edge) == shorter) {
        return source;
    }
    const std::size_t first = as_side(std::nearbyint(edge));
    const std::size_t second = as_side(edge * longer / shorter);
    return source.width < source.height ? Size{first, second} : Size{second, first};
}

Size inner_by_area(Size source, std::size_t multiple, const std::optional<PixelRange>& pixels) {
    const double unit = as_length(multiple);
    const double width = as_length(source.width);
    const double height = as_length(source.height);
    double across = std::nearbyint(width / unit);
    double down = std::nearbyint(height / unit);
    const double area = across * down * unit * unit;
    if (pixels && area > as_length(pixels->most)) {
        const double factor = std::sqrt(width * height / as_length(pixels->most));
        across = std::floor(width / factor / unit);
        down = std::floor(height / factor / unit);
    } else if (pixels && area < as_length(pixels->least)) {
        const double factor = std::sqrt(as_length(pixels->least) / (width * height));
        across = std::ceil(width * factor / unit);
        down = std::ceil(height * factor / unit);
    }
    return {as_side(across) * multiple, as_side(down) * multiple};
}

/// Everything but `output`, `left` and `top`.
Placement resampled(Size source, const ResizeOptions& options) {
    Size inner = options.inner.value_or(options.size);
    if (options.shortest) {
        inner = inner_by_edges(source, as_length(*options.shortest), options.longest);
    } else if (options.multiple) {
        inner = inner_by_area(source, *options.multiple, options.pixels);
    }
    Placement placement{.source = source,
                        .inner = inner,
                        .scale_x = as_length(inner.width) / as_length(source.width),
                        .scale_y = as_length(inner.height) / as_length(source.height)};
    if (options.letterbox) {
        const double fit = std::min(placement.scale_x, placement.scale_y);
        const double ratio = options.upscale ? fit : std::min(fit, 1.0);
        placement.scale_x = placement.scale_y = ratio;
        placement.inner = {as_side(std::nearbyint(as_length(source.width) * ratio)),
                           as_side(std::nearbyint(as_length(source.height) * ratio))};
    }
    return placement;
}

/// The size of a picture's result if it were alone.
Size output_alone(Size inner, const ResizeOptions& options) {
    const Size size = options.size;
    if (options.letterbox && options.stride > 0) {
        return {inner.width + (size.width - inner.width) % options.stride,
                inner.height + (size.height - inner.height) % options.stride};
    }
    return imaging::has_size(options) ? size : inner;
}

Size checked_output(Size source, const ResizeOptions& options) {
    imaging::check_resize_sides("the input", source);
    const Size inner = resampled(source, options).inner;
    imaging::check_resize_sides("the resampled picture", inner);
    const Size output = output_alone(inner, options);
    require(options.letterbox || (output.width <= inner.width && output.height <= inner.height),
            "resize: ", source.width, 'x', source.height, " is resampled to ", inner.width, 'x',
            inner.height, ", which the window of ", output.width, 'x', output.height, " exceeds");
    if (options.patches) {
        const std::size_t block = options.patches->side * options.patches->merge;
        require(output.width % block == 0 && output.height % block == 0, "resize: a result of ",
                output.width, 'x', output.height, " does not divide into blocks of patches, of ",
                block, " pixels a side");
    }
    return output;
}

std::ptrdiff_t start_in(std::size_t output, std::size_t inner, const ResizeOptions& options) {
    const double half = (as_length(output) - as_length(inner)) / 2;
    if (!imaging::has_size(options) || (options.letterbox && options.anchor == Anchor::corner)) {
        return 0;
    }
    const bool to_even = !options.letterbox && options.centre == Centring::even;
    return static_cast<std::ptrdiff_t>(to_even ? std::nearbyint(half) : half);
}

Placement place_in(Size output, Placement placement, const ResizeOptions& options) {
    placement.output = output;
    placement.left = start_in(output.width, placement.inner.width, options);
    placement.top = start_in(output.height, placement.inner.height, options);
    return placement;
}

imaging::PictureAxes video_axes(const Shape& shape) {
    const std::size_t rank = shape.rank();
    require((rank == 2 || rank == 3) && shape[rank - 2] % 3 == 0 && shape[rank - 1] % 2 == 0,
            "resize: a video frame of w x h pixels, both even, has the shape (3h/2, w), but the "
            "input's is ",
            shape);
    return {.count = rank == 3 ? shape[0] : 1,
            .size = {shape[rank - 1], shape[rank - 2] / 3 * 2},
            .is_batch = rank == 3};
}

imaging::PictureAxes still_axes(const Shape& shape, Layout layout) {
    const bool channels_first = layout == Layout::chw;
    const std::size_t rank = shape.rank();
    require(rank >= 2 && rank <= 4, "resize: the input must be ",
            channels_first ? "HW, CHW or NCHW" : "HW, HWC or NHWC", ", but its shape is ", shape);
    const std::size_t row_axis = channels_first || rank == 2 ? rank - 2 : rank - 3;
    const std::size_t channels = rank == 2 ? 1 : shape[channels_first ? rank - 3 : rank - 1];
    require(channels <= 4, "resize: the ", channels_first ? "axis before the rows" : "last axis",
            " must hold 1 to 4 channels, but the shape is ", shape,
            channels_first ? "" : " (three axes mean HWC, unless layout_in is chw)");
    return {.count = rank == 4 ? shape[0] : 1,
            .size = {shape[row_axis + 1], shape[row_axis]},
            .channels = channels,
            .is_batch = rank == 4};
}

} // namespace

namespace imaging {

PictureAxes picture_axes(const Shape& shape, const ResizeOptions& options) {
    require(shape.size() > 0, "resize: the input is empty: its shape is ", shape);
    const PictureAxes axes = options.yuv ? video_axes(shape) : still_axes(shape, options.layout_in);
    check_resize_sides("the input", axes.size);
    return axes;
}

Shape with_four_axes(const PictureAxes& axes, const ResizeOptions& options) {
    const Size stored{axes.size.width, options.yuv ? axes.size.height / 2 * 3 : axes.size.height};
    return batch_shape(axes.count, stored, axes.channels, options.layout_in);
}

Shape batch_shape(std::size_t count, Size size, std::size_t channels, Layout layout) {
    return layout == Layout::chw ? Shape{count, channels, size.height, size.width}
                                 : Shape{count, size.height, size.width, channels};
}

std::size_t entries_of(Size output, const ResizeOptions& options) {
    const auto& patches = options.patches;
    return patches ? output.width / patches->side * (output.height / patches->side) : 1;
}

Shape result_shape(std::size_t entries, Size output, std::size_t channels,
                   const ResizeOptions& options) {
    const auto& patches = options.patches;
    return patches ? Shape{entries, channels * patches->copies * patches->side * patches->side}
                   : batch_shape(entries, output, channels, options.layout);
}

BatchGeometry::BatchGeometry(std::size_t count, FunctionRef<Size(std::size_t)> source,
                             const ResizeOptions& options, std::string_view noun)
    : options_(options), output_(options.inner.value_or(Size{})) {
    check_resize_geometry(options);
    bool alike = count > 0;
    for (std::size_t index = 0; index < count; ++index) {
        Size own;
        try {
            own = checked_output(source(index), options);
        } catch (const InvalidArgument& problem) {
            refuse(noun, ' ', index, ": ", problem.what());
        }
        alike = alike && (index == 0 || own == output_);
        output_ = index == 0 ? own
                             : Size{std::max(output_.width, own.width),
                                    std::max(output_.height, own.height)};
        entries_ += entries_of(own, options);
    }
    output_ = has_size(options) && !alike ? options.size : output_;
}

Placement BatchGeometry::place(Size source) const {
    const Placement placement = resampled(source, options_);
    return place_in(options_.patches ? output_alone(placement.inner, options_) : output_, placement,
                    options_);
}

} // namespace imaging

Placement resize_placement(Size source, const ResizeOptions& options) {
    imaging::check_resize_geometry(options);
    const Size output = checked_output(source, options);
    return place_in(output, resampled(source, options), options);
}

std::vector<Placement> resize_placements(std::span<const Size> sources,
                                         const ResizeOptions& options) {
    const imaging::BatchGeometry geometry(
        sources.size(), [&](std::size_t index) { return sources[index]; }, options);
    std::vector<Placement> placements;
    placements.reserve(sources.size());
    for (const Size source : sources) {
        placements.push_back(geometry.place(source));
    }
    return placements;
}

Box box_to_source(const Placement& placement, const Box& box) {
    const auto map = [](double position, std::ptrdiff_t start, double scale, std::size_t side) {
        return std::clamp((position - static_cast<double>(start)) / scale, 0.0, as_length(side));
    };
    return {map(box.left, placement.left, placement.scale_x, placement.source.width),
            map(box.top, placement.top, placement.scale_y, placement.source.height),
            map(box.right, placement.left, placement.scale_x, placement.source.width),
            map(box.bottom, placement.top, placement.scale_y, placement.source.height)};
}

Box box_to_output(const Placement& placement, const Box& box) {
    const auto left = static_cast<double>(placement.left);
    const auto top = static_cast<double>(placement.top);
    return {box.left * placement.scale_x + left, box.top * placement.scale_y + top,
            box.right * placement.scale_x + left, box.bottom * placement.scale_y + top};
}

Shape resize_shape(const Shape& image, const ResizeOptions& options) {
    const imaging::PictureAxes axes = imaging::picture_axes(image, options);
    const Size size = resize_placement(axes.size, options).output;
    const Shape batch =
        imaging::result_shape(checked_product(axes.count, imaging::entries_of(size, options)), size,
                              imaging::result_channels(options, axes.channels), options);
    if (axes.is_batch || options.patches) {
        return batch;
    }
    const bool stays_flat = image.rank() == 2 && options.layout == Layout::hwc && !options.yuv;
    return stays_flat ? Shape{size.height, size.width} : Shape{batch[1], batch[2], batch[3]};
}

} // namespace powertrain
