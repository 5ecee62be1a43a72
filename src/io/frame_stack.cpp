#include "io/frame_stack.hpp"

#include <algorithm>
#include <utility>

#include <powertrain/error.hpp>

#include "support/text.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::io {

FrameStack as_frame_stack(std::string name, const Reader& array) {
    const Shape& shape = array.shape();
    if (shape.rank() != 2 && shape.rank() != 3) {
        throw FileError(name, concat("expected 2 or 3 axes, but its shape is ", shape));
    }
    const Shape stack = shape.rank() == 3 ? shape : Shape{1, shape[0], shape[1]};
    if (array.size() == 0) {
        throw FileError(name, concat("is empty: its shape is ", shape));
    }
    if (stack[0] > max_frames || std::max(stack[1], stack[2]) > max_frame_side ||
        array.size() > max_stack_pixels) {
        throw FileError(name,
                        concat("its shape ", shape, " is over the limits of ", max_frames,
                               " frames, ", max_frame_side, " pixels a side and 2^42 in all"));
    }
    return {std::move(name), array.reshape(stack), shape.rank() == 2};
}

FrameStack select_frames(const FrameStack& stack, const std::vector<std::size_t>& indices) {
    const Reader& all = stack.frames;
    const auto read = [all, indices](const Shape& origin, const MutableHostView& out) {
        for (std::size_t begin = 0, end = 0; begin < out.extent(0); begin = end) {
            const std::size_t first = indices[origin[0] + begin];
            while (end < out.extent(0) && indices[origin[0] + end] == first + (end - begin)) {
                ++end;
            }
            all.read({first, origin[1], origin[2]}, out.slice(0, begin, end));
        }
    };
    FrameStack selected{
        stack.name,
        {all.dtype(), {indices.size(), all.extent(1), all.extent(2)}, read, all.storage()}};
    for (const std::size_t index : indices) {
        selected.numbers.push_back(stack.numbers.empty() ? index : stack.numbers[index]);
    }
    return selected;
}

Reader flipped_frames(const Reader& frames) {
    const auto read = [frames](const Shape& origin, const MutableHostView& out) {
        const std::size_t width = out.extent(2);
        frames.read({origin[0], origin[1], frames.extent(2) - origin[2] - width}, out);
        visit_dtype(out.dtype(), [&]<class T>(T) {
            const auto values = out.values<T>();
            for (T* row = values.data(); row != values.data() + values.size(); row += width) {
                std::reverse(row, row + width);
            }
        });
    };
    return {frames.dtype(), frames.shape(), read, frames.storage()};
}

} // namespace powertrain::io
