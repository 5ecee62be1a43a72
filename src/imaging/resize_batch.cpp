#include <powertrain/resize.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "imaging/resize_cuts.hpp"
#include "imaging/resize_geometry.hpp"
#include "imaging/resize_launch.hpp"
#include "imaging/resize_steps.hpp"
#include "imaging/resize_stream.hpp"
#include "runtime/array_checks.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace imaging {
namespace {

/// The number of channels that all results share. `Picture` is Array or Reader.
template <class Picture>
std::size_t check_pictures(std::span<const Picture> pictures, const ResizeOptions& options,
                           std::string_view noun) {
    require(!pictures.empty(), "resize: the batch has no ", noun, 's');
    check_resize_options(options);
    std::size_t channels = 0;
    std::size_t checked = 0;
    for (std::size_t index = 0; index < pictures.size(); ++index) {
        const Picture& picture = pictures[index];
        PictureAxes axes;
        try {
            axes = picture_axes(picture.shape(), options);
        } catch (const InvalidArgument& problem) {
            refuse(noun, ' ', index, ": ", problem.what());
        }
        require(!axes.is_batch, "resize: ", noun, ' ', index,
                " must be a single picture, but its shape is ", picture.shape());
        channels = index == 0 ? result_channels(options, axes.channels) : channels;
        require(picture.dtype() == pictures[0].dtype() &&
                    result_channels(options, axes.channels) == channels,
                "resize: the pictures of a batch need one type and one number of channels, but ",
                noun, " 0 is ", pictures[0].dtype(), ' ', pictures[0].shape(), " and ", noun, ' ',
                index, " is ", picture.dtype(), ' ', picture.shape());
        if (std::exchange(checked, axes.channels) != axes.channels) {
            check_resize_options(options, picture.dtype(), axes.channels);
        }
    }
    return channels;
}

template <class Picture>
BatchGeometry geometry_of(std::span<const Picture> pictures, const ResizeOptions& options) {
    return {pictures.size(),
            [&](std::size_t index) { return picture_axes(pictures[index].shape(), options).size; },
            options};
}

template <class Picture>
Shape shape_of_batch(std::span<const Picture> pictures, const ResizeOptions& options) {
    const std::size_t channels = check_pictures(pictures, options, "picture");
    return geometry_of(pictures, options).shape(channels);
}

/// Clamped to the frame and truncated: the first index and how many there are.
std::pair<std::size_t, std::size_t> box_range(double low, double high, std::size_t side) {
    const auto end = static_cast<double>(side);
    const auto first = static_cast<std::size_t>(std::clamp(low, 0.0, end - 1));
    const auto last = std::clamp(high, static_cast<double>(first + 1), end);
    return {first, static_cast<std::size_t>(last) - first};
}

std::vector<Cut> cuts_of(std::span<const Reader> frames, std::span<const FrameBox> boxes,
                         const ResizeOptions& options) {
    std::vector<Size> sizes;
    for (const Reader& frame : frames) {
        sizes.push_back(picture_axes(frame.shape(), options).size);
    }
    std::vector<Cut> cuts;
    cuts.reserve(boxes.size());
    for (const auto& [frame, box] : boxes) {
        require(frame < frames.size(), "resize: the box in row ", cuts.size(), " is in frame ",
                frame, ", but the frames are 0 to ", frames.size() - 1);
        require(!std::isunordered(box.left, box.top) && !std::isunordered(box.right, box.bottom),
                "resize: the box in row ", cuts.size(), " has a NaN");
        const auto [left, width] = box_range(box.left, box.right, sizes[frame].width);
        const auto [top, height] = box_range(box.top, box.bottom, sizes[frame].height);
        cuts.push_back({frame, {left, static_cast<std::ptrdiff_t>(top), {width, height}}});
    }
    return cuts;
}

BatchGeometry geometry_of_cuts(const std::vector<Cut>& cuts, const ResizeOptions& options) {
    return {cuts.size(), [&](std::size_t index) { return cuts[index].crop.size; }, options,
            "the box in row"};
}

} // namespace

void stream_resize_batch(const Context& context, std::span<const Reader> pictures,
                         const Writer& out, const ResizeOptions& options,
                         const ResizeLimits& limits) {
    const std::size_t channels = check_pictures(pictures, options, "picture");
    const BatchGeometry geometry = geometry_of(pictures, options);
    require_layout("resize: the output", out, options.dtype, geometry.shape(channels));
    std::vector<Cut> cuts;
    cuts.reserve(pictures.size());
    for (const Reader& picture : pictures) {
        cuts.push_back({cuts.size(), {.size = picture_axes(picture.shape(), options).size}});
    }
    resize_cuts(context, pictures, cuts, geometry, out, options, limits);
}

void stream_resize_boxes(const Context& context, std::span<const Reader> frames,
                         std::span<const FrameBox> boxes, const Writer& out,
                         const ResizeOptions& options, const ResizeLimits& limits) {
    const std::size_t channels = check_pictures(frames, options, "frame");
    const std::vector<Cut> cuts = cuts_of(frames, boxes, options);
    const BatchGeometry geometry = geometry_of_cuts(cuts, options);
    require_layout("resize: the output", out, options.dtype, geometry.shape(channels));
    resize_cuts(context, frames, cuts, geometry, out, options, limits);
}

} // namespace imaging

std::vector<Array> upload_pictures(const Context& context, std::span<const HostView> pictures) {
    std::vector<Array> views;
    views.reserve(pictures.size());
    while (!pictures.empty()) {
        const DType dtype = pictures[0].dtype();
        const std::size_t capacity = context.device().max_allocation / size_of(dtype);
        std::size_t count = 1;
        std::size_t elements = pictures[0].size();
        while (count < pictures.size() && pictures[count].dtype() == dtype &&
               elements + pictures[count].size() <= capacity) {
            elements += pictures[count++].size();
        }
        const Array buffer = context.empty(dtype, {elements});
        std::size_t start = 0;
        for (const HostView& picture : pictures.first(count)) {
            views.push_back(
                buffer.slice(0, start, start + picture.size()).reshape(picture.shape()));
            views.back().upload(picture);
            start += picture.size();
        }
        pictures = pictures.subspan(count);
    }
    return views;
}

Shape resize_batch_shape(std::span<const Reader> pictures, const ResizeOptions& options) {
    return imaging::shape_of_batch(pictures, options);
}

Shape resize_batch_shape(std::span<const Array> pictures, const ResizeOptions& options) {
    return imaging::shape_of_batch(pictures, options);
}

Array resize_batch(const Context& context, std::span<const Reader> pictures,
                   const ResizeOptions& options) {
    Array out = context.empty(options.dtype, resize_batch_shape(pictures, options));
    resize_batch_into(context, pictures, out, options);
    return out;
}

Array resize_batch(const Context& context, std::span<const Array> pictures,
                   const ResizeOptions& options) {
    Array out = context.empty(options.dtype, resize_batch_shape(pictures, options));
    resize_batch_into(context, pictures, out, options);
    return out;
}

void resize_batch_into(const Context& context, std::span<const Reader> pictures, const Writer& out,
                       const ResizeOptions& options) {
    imaging::stream_resize_batch(context, pictures, out, options, {});
}

void resize_batch_into(const Context& context, std::span<const Array> pictures, const Writer& out,
                       const ResizeOptions& options) {
    if (out.on_device() == nullptr) {
        resize_batch_into(context, std::vector<Reader>(pictures.begin(), pictures.end()), out,
                          options);
        return;
    }
    // With everything on the device, a warm call allocates nothing.
    const std::size_t channels = imaging::check_pictures(pictures, options, "picture");
    const imaging::BatchGeometry geometry = imaging::geometry_of(pictures, options);
    require_layout("resize: the output", out, options.dtype, geometry.shape(channels));
    for (const Array& picture : pictures) {
        require(!runtime::may_overlap(picture, *out.on_device()),
                "resize: the output overlaps the input");
    }
    imaging::with_dense_rows(context, *out.on_device(), options, [&](const Array& dense) {
        imaging::ResizeLauncher launcher(context, dense, options);
        std::size_t entry = 0;
        for (const Array& picture : pictures) {
            const imaging::Frame frame = imaging::frame_of(context, picture, options);
            const Placement placement = geometry.place(frame.size);
            launcher.add(frame, {.size = frame.size}, placement, entry);
            entry += imaging::entries_of(placement.output, options);
        }
        launcher.flush();
    });
}

Shape resize_boxes_shape(std::span<const Reader> frames, std::span<const FrameBox> boxes,
                         const ResizeOptions& options) {
    const std::size_t channels = imaging::check_pictures(frames, options, "frame");
    return imaging::geometry_of_cuts(imaging::cuts_of(frames, boxes, options), options)
        .shape(channels);
}

Array resize_boxes(const Context& context, std::span<const Reader> frames,
                   std::span<const FrameBox> boxes, const ResizeOptions& options) {
    Array out = context.empty(options.dtype, resize_boxes_shape(frames, boxes, options));
    resize_boxes_into(context, frames, boxes, out, options);
    return out;
}

void resize_boxes_into(const Context& context, std::span<const Reader> frames,
                       std::span<const FrameBox> boxes, const Writer& out,
                       const ResizeOptions& options) {
    imaging::stream_resize_boxes(context, frames, boxes, out, options, {});
}

} // namespace powertrain
