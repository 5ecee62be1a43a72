#include "imaging/resize_geometry.hpp"

#include <algorithm>
#include <cmath>

#include "support/require.hpp"

namespace powertrain {
namespace {

void check_resize_sides(std::string_view role, Size size) {
    require(size.width >= 1 && size.height >= 1, "resize: ", role, " must be at least 1x1, not ",
            size.width, 'x', size.height);
    require(std::max(size.width, size.height) <= imaging::max_resize_side, "resize: ", role, " is ",
            size.width, 'x', size.height, ", but the limit is ", imaging::max_resize_side,
            " pixels a side");
}

void check_channel_list(std::string_view name, const PerChannel& list, std::size_t channels) {
    require(list.size() == 1 || list.size() == channels, "resize: ", name, " has ", list.size(),
            " values; it needs 1, or one for each channel, of which the input has ", channels);
}

double side_ratio(std::size_t to, std::size_t from) {
    return static_cast<double>(to) / static_cast<double>(from);
}

/// Ties go to the even side, as with Python's round().
std::size_t scaled_side(std::size_t side, double ratio) {
    const double rounded = std::nearbyint(static_cast<double>(side) * ratio);
    return std::max<std::size_t>(1, static_cast<std::size_t>(rounded));
}

} // namespace

namespace imaging {

PictureAxes picture_axes(const Shape& shape) {
    require(shape.rank() >= 2 && shape.rank() <= 4,
            "resize: the input must be HW, HWC or NHWC, but its shape is ", shape);
    require(shape.size() > 0, "resize: the input is empty: its shape is ", shape);
    const std::size_t row_axis = shape.rank() == 4 ? 1 : 0;
    const PictureAxes axes{.count = shape.rank() == 4 ? shape[0] : 1,
                           .size = {shape[row_axis + 1], shape[row_axis]},
                           .channels = shape.rank() == 2 ? 1 : shape[row_axis + 2],
                           .row_axis = row_axis};
    require(axes.channels <= 4,
            "resize: the last axis must hold 1 to 4 channels, but the shape is ", shape,
            " (three axes always mean HWC)");
    check_resize_sides("the input", axes.size);
    return axes;
}

void check_resize_options(const ResizeOptions& options) {
    check_resize_sides("the size", options.size);
    require(!options.antialias || options.interpolation == Interpolation::linear,
            "resize: antialias applies to linear interpolation only");
    require(options.dtype == DType::f32 || options.dtype == DType::f16 ||
                options.dtype == DType::u8 || options.dtype == DType::u16,
            "resize: the output type must be f32, f16, u8 or u16, not ", options.dtype);
    require(std::isfinite(options.scale), "resize: scale must be finite");
    for (std::size_t channel = 0; channel < options.mean.size(); ++channel) {
        require(std::isfinite(options.mean[channel]), "resize: mean must be finite");
    }
    for (std::size_t channel = 0; channel < options.std.size(); ++channel) {
        require(std::isnormal(options.std[channel]),
                "resize: std must be finite and not zero, but is ", options.std[channel]);
    }
}

void check_resize_options(const ResizeOptions& options, DType dtype, std::size_t channels) {
    check_resize_options(options);
    require(dtype == DType::u8 || dtype == DType::u16 || dtype == DType::f32,
            "resize: the input must be u8, u16 or f32, not ", dtype);
    require(options.rounding != ResizeRounding::opencv || dtype == DType::u8 ||
                options.interpolation == Interpolation::nearest,
            "resize: opencv rounding needs u8 input, not ", dtype,
            "; float rounding takes any type");
    require(!options.swap_rb || channels >= 3,
            "resize: swapping red and blue needs 3 or 4 channels, but the input has ", channels);
    check_channel_list("mean", options.mean, channels);
    check_channel_list("std", options.std, channels);
}

Placement place_in(Size output, Size source, const ResizeOptions& options) {
    Placement placement{.source = source,
                        .inner = options.size,
                        .output = output,
                        .scale_x = side_ratio(options.size.width, source.width),
                        .scale_y = side_ratio(options.size.height, source.height)};
    if (options.letterbox) {
        const double fit = std::min(placement.scale_x, placement.scale_y);
        const double ratio = options.upscale ? fit : std::min(fit, 1.0);
        placement.scale_x = placement.scale_y = ratio;
        placement.inner = {scaled_side(source.width, ratio), scaled_side(source.height, ratio)};
        placement.left = (output.width - placement.inner.width) / 2;
        placement.top = (output.height - placement.inner.height) / 2;
    }
    return placement;
}

Shape batch_shape(std::size_t count, Size size, std::size_t channels, Layout layout) {
    return layout == Layout::chw ? Shape{count, channels, size.height, size.width}
                                 : Shape{count, size.height, size.width, channels};
}

} // namespace imaging

PerChannel::PerChannel(std::span<const float> values) : size_(values.size()) {
    require(size_ >= 1 && size_ <= values_.size(),
            "expected one value, or one for each of up to 4 channels, but got ", size_);
    std::copy(values.begin(), values.end(), values_.begin());
}

Placement resize_placement(Size source, const ResizeOptions& options) {
    check_resize_sides("the input", source);
    check_resize_sides("the size", options.size);
    const Placement full = imaging::place_in(options.size, source, options);
    if (options.stride == 0) {
        return full;
    }
    const Size inner = full.inner;
    const Size output{inner.width + (options.size.width - inner.width) % options.stride,
                      inner.height + (options.size.height - inner.height) % options.stride};
    return imaging::place_in(output, source, options);
}

std::vector<Placement> resize_placements(std::span<const Size> sources,
                                         const ResizeOptions& options) {
    check_resize_sides("the size", options.size);
    const Size output = imaging::batch_output_size(
        sources.size(), [&](std::size_t index) { return sources[index]; }, options);
    std::vector<Placement> placements;
    placements.reserve(sources.size());
    for (const Size source : sources) {
        check_resize_sides("the input", source);
        placements.push_back(imaging::place_in(output, source, options));
    }
    return placements;
}

Box box_to_source(const Placement& placement, const Box& box) {
    const auto map = [](double position, std::size_t padding, double scale, std::size_t side) {
        return std::clamp((position - static_cast<double>(padding)) / scale, 0.0,
                          static_cast<double>(side));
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
    const imaging::PictureAxes axes = imaging::picture_axes(image);
    const Size size = resize_placement(axes.size, options).output;
    if (image.rank() == 2 && options.layout == Layout::hwc) {
        return {size.height, size.width};
    }
    const Shape batch = imaging::batch_shape(axes.count, size, axes.channels, options.layout);
    return image.rank() == 4 ? batch : Shape{batch[1], batch[2], batch[3]};
}

} // namespace powertrain
