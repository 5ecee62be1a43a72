#include <powertrain/resize.hpp>

#include <array>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_launch.hpp"
#include "runtime/array_checks.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace {

/// Their list lives on the stack, so that a warm call allocates nothing.
constexpr std::size_t max_pictures_per_launch = 1024;

Size size_of_picture(const Array& picture) {
    return {picture.extent(1), picture.extent(0)};
}

/// The number of channels that all pictures share.
std::size_t check_batch(std::span<const Array> pictures, const ResizeOptions& options) {
    require(!pictures.empty(), "resize: the batch has no pictures");
    const std::size_t channels = imaging::picture_axes(pictures[0].shape()).channels;
    for (std::size_t index = 0; index < pictures.size(); ++index) {
        const Array& picture = pictures[index];
        require(picture.size() > 0 && (picture.rank() == 2 || picture.rank() == 3),
                "resize: picture ", index, " must be HW or HWC and not empty, but its shape is ",
                picture.shape());
        require(picture.dtype() == pictures[0].dtype() &&
                    imaging::picture_axes(picture.shape()).channels == channels,
                "resize: the pictures of a batch need one type and one number of channels, but "
                "picture 0 is ",
                pictures[0].dtype(), ' ', pictures[0].shape(), " and picture ", index, " is ",
                picture.dtype(), ' ', picture.shape());
    }
    imaging::check_resize_options(options, pictures[0].dtype(), channels);
    return channels;
}

/// Launches the pictures from the first on that share its buffer, and returns how many they are.
std::size_t launch_run(const Context& context, std::span<const Array> pictures,
                       std::size_t channels, const Array& out, const ResizeOptions& options) {
    const Array first =
        imaging::has_dense_rows(pictures[0], 0) ? pictures[0] : contiguous(context, pictures[0]);
    std::array<imaging::ResizeSource, max_pictures_per_launch> sources;
    std::size_t count = 0;
    for (; count < pictures.size() && count < sources.size(); ++count) {
        const Array& picture = count == 0 ? first : pictures[count];
        if (picture.buffer() != first.buffer() || !imaging::has_dense_rows(picture, 0)) {
            break;
        }
        sources[count] = {static_cast<std::int64_t>(picture.offset() - first.offset()),
                          static_cast<std::size_t>(picture.stride(0)), picture.extent(1),
                          picture.extent(0)};
    }
    imaging::launch_resize(context, {first, channels, {sources.data(), count}},
                           out.slice(0, 0, count), options);
    return count;
}

} // namespace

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

Shape resize_batch_shape(std::span<const Array> pictures, const ResizeOptions& options) {
    const std::size_t channels = check_batch(pictures, options);
    const Size size = imaging::batch_output_size(
        pictures.size(), [&](std::size_t index) { return size_of_picture(pictures[index]); },
        options);
    return imaging::batch_shape(pictures.size(), size, channels, options.layout);
}

Array resize_batch(const Context& context, std::span<const Array> pictures,
                   const ResizeOptions& options) {
    Array out = context.empty(options.dtype, resize_batch_shape(pictures, options));
    resize_batch_into(context, pictures, out, options);
    return out;
}

void resize_batch_into(const Context& context, std::span<const Array> pictures, const Array& out,
                       const ResizeOptions& options) {
    require_layout("resize: the output", out, options.dtype, resize_batch_shape(pictures, options));
    for (const Array& picture : pictures) {
        require(!runtime::may_overlap(picture, out), "resize: the output overlaps the input");
    }
    const std::size_t channels = imaging::picture_axes(pictures[0].shape()).channels;
    for (std::size_t done = 0; done < pictures.size();) {
        done += launch_run(context, pictures.subspan(done), channels,
                           out.slice(0, done, pictures.size()), options);
    }
}

} // namespace powertrain
