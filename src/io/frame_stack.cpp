#include "io/frame_stack.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include <powertrain/error.hpp>

#include "io/npy_stream.hpp"
#include "support/text.hpp"

namespace powertrain::io {

Shape frame_stack_shape(const std::string& name, const Shape& shape) {
    if (shape.rank() != 2 && shape.rank() != 3) {
        throw FileError(name, concat("expected 2 or 3 axes, but its shape is ", shape));
    }
    const Shape stack = shape.rank() == 3 ? shape : Shape{1, shape[0], shape[1]};
    if (*std::min_element(stack.begin(), stack.end()) == 0) {
        throw FileError(name, concat("is empty: its shape is ", shape));
    }
    if (stack[0] > max_frames || std::max(stack[1], stack[2]) > max_frame_side ||
        stack[1] * stack[2] > max_stack_pixels / stack[0]) {
        throw FileError(name,
                        concat("its shape ", shape, " is over the limits of ", max_frames,
                               " frames, ", max_frame_side, " pixels a side and 2^42 in all"));
    }
    return stack;
}

FrameStack open_npy_frames(const std::filesystem::path& path) {
    const auto reader = std::make_shared<const NpyReader>(path);
    const bool single = reader->shape().rank() == 2;
    return {.name = path.string(),
            .dtype = reader->dtype(),
            .shape = frame_stack_shape(path.string(), reader->shape()),
            .single_image = single,
            .read = [=](std::size_t frame, std::size_t row, const MutableHostView& out) {
                reader->read(single ? Shape{row, 0} : Shape{frame, row, 0},
                             single ? out.select(0, 0) : out);
            }};
}

FrameStack select_frames(const FrameStack& stack, std::vector<std::size_t> indices) {
    FrameStack selected = stack;
    selected.shape[0] = indices.size();
    selected.read = [read = stack.read, indices = std::move(indices)](
                        std::size_t frame, std::size_t row, const MutableHostView& out) {
        for (std::size_t begin = 0, end = 0; begin < out.extent(0); begin = end) {
            const std::size_t first = indices[frame + begin];
            while (end < out.extent(0) && indices[frame + end] == first + (end - begin)) {
                ++end;
            }
            read(first, row, out.slice(0, begin, end));
        }
    };
    return selected;
}

FrameStack rows_as_frames(const FrameStack& image) {
    FrameStack stack = image;
    stack.shape = {image.shape[1], 1, image.shape[2]};
    stack.rows_at_once = 1;
    stack.read = [read = image.read](std::size_t frame, std::size_t /*row*/,
                                     const MutableHostView& out) {
        read(0, frame, out.reshape({1, out.extent(0), out.extent(2)}));
    };
    return stack;
}

DType device_type_of(const FrameStack& stack) {
    return stack.dtype == DType::u8 || stack.dtype == DType::u16 ? stack.dtype : DType::f32;
}

} // namespace powertrain::io
