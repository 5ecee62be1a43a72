#pragma once

#include <cstddef>

#include "support/joint_layout.hpp"
#include "support/require.hpp"

namespace powertrain::io {

/// Calls `visit(position in the file's data, position in the block, bytes)` for each unbroken run
/// of a contiguous block at `origin` of a C-order file.
template <class Visit>
void for_each_file_run(const ArrayLayout& file, const Shape& origin, const Shape& block,
                       const Visit& visit) {
    std::ptrdiff_t start = 0;
    bool inside = origin.rank() == file.rank() && block.rank() == file.rank();
    for (std::size_t axis = 0; inside && axis < file.rank(); ++axis) {
        inside =
            origin[axis] <= file.extent(axis) && block[axis] <= file.extent(axis) - origin[axis];
        start += static_cast<std::ptrdiff_t>(origin[axis]) * file.stride(axis);
    }
    require(inside, "the block ", block, " at ", origin, " lies outside the array ", file.shape());
    if (block.size() == 0) {
        return;
    }
    const auto element = static_cast<std::ptrdiff_t>(size_of(file.dtype()));
    const JointLayout layout({file.dtype(), block, file.strides()}, {file.dtype(), block});
    const std::ptrdiff_t run = layout.has_dense_runs() ? layout.extents[0] : 1;
    layout.for_each_run([&](std::ptrdiff_t in_file, std::ptrdiff_t in_block) {
        for (std::ptrdiff_t index = 0; index < layout.extents[0]; index += run) {
            visit((start + in_file + index * layout.source_strides[0]) * element,
                  (in_block + index) * element, run * element);
        }
    });
}

} // namespace powertrain::io
