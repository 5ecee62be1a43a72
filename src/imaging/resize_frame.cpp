#include "imaging/resize_frame.hpp"

#include <algorithm>
#include <limits>

#include "imaging/resize_geometry.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::imaging {
namespace {

std::optional<FrameFormat> frame_format(const Array& samples, const ResizeOptions& options) {
    if (samples.extent(1) > 1 && samples.stride(1) > std::numeric_limits<std::uint32_t>::max()) {
        return {};
    }
    if (options.yuv == YuvFormat::i420) {
        return samples.is_contiguous(1) ? std::optional(FrameFormat::i420) : std::nullopt;
    }
    if (samples.is_contiguous(2)) {
        return options.yuv ? FrameFormat::nv12 : FrameFormat::packed;
    }
    return samples.stride(2) == 1 ? std::optional(FrameFormat::planes) : std::nullopt;
}

} // namespace

Frame frame_of(const Context& context, const Array& pictures, const ResizeOptions& options) {
    const PictureAxes axes = picture_axes(pictures.shape(), options);
    Array samples = pictures.reshape(with_four_axes(axes, options));
    if (options.layout_in == Layout::chw) {
        samples = samples.swap_axes(1, 2).swap_axes(2, 3);
    }
    if (!frame_format(samples, options)) {
        samples = contiguous(context, samples);
    }
    const FrameFormat format = frame_format(samples, options).value_or(FrameFormat::packed);
    return {std::move(samples), format, axes.size};
}

ResizeSource locate(const Frame& frame, const Crop& crop) {
    /// Of any kernel's load past the end of a row, in elements.
    constexpr std::int64_t longest_overrun = 64;

    const Array& samples = frame.samples;
    const auto height = static_cast<std::int64_t>(frame.size.height);
    const auto left = static_cast<std::int64_t>(crop.left);
    const std::int64_t row_step = samples.extent(1) > 1 ? samples.stride(1) : 0;
    ResizeSource source{};
    source.offset = crop.top * row_step + (left > 0 ? left * samples.stride(2) : 0);
    source.row_step = static_cast<std::uint32_t>(row_step);
    source.plane_step = samples.stride(3);
    source.across.from = static_cast<std::int32_t>(crop.size.width);
    source.down.from = static_cast<std::int32_t>(crop.size.height);
    source.first_row = static_cast<std::int32_t>(std::max<std::int64_t>(-crop.top, 0));
    source.end_row =
        static_cast<std::int32_t>(std::min<std::int64_t>(height - crop.top, source.down.from));
    // Rows that are all one row, with a step of zero, are all near the end.
    const std::int64_t near_the_end =
        row_step == 0 ? height : (longest_overrun + row_step - 1) / row_step;
    source.safe_rows = static_cast<std::int32_t>(
        std::max<std::int64_t>(height - near_the_end - crop.top, source.first_row));

    if (frame.format == FrameFormat::nv12 || frame.format == FrameFormat::i420) {
        const bool halves = frame.format == FrameFormat::i420;
        source.odd_x = static_cast<std::int32_t>(left % 2);
        source.odd_y = static_cast<std::int32_t>(crop.top % 2);
        source.plane_step = height / 2 * (row_step / 2);
        source.chroma_offset = height * row_step - source.offset +
                               (crop.top / 2 * row_step + left / 2 * 2) / (halves ? 2 : 1);
    }
    return source;
}

} // namespace powertrain::imaging
