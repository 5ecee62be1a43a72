#pragma once

#include <cstddef>

#include <powertrain/array_layout.hpp>

namespace powertrain {

/// Two layouts of one shape, with every pair of axes merged that is dense in both. Axes run from
/// the innermost outwards; those past `rank` have extent 1.
struct JointLayout {
    JointLayout(const ArrayLayout& source, const ArrayLayout& target) {
        extents.fill(1);
        source_strides[0] = target_strides[0] = 1;
        for (std::size_t axis = source.rank(); axis-- > 0;) {
            const auto extent = static_cast<std::ptrdiff_t>(source.extent(axis));
            if (extent == 1) {
                continue;
            }
            const std::size_t last = rank - 1;
            if (rank > 0 && source.stride(axis) == source_strides[last] * extents[last] &&
                target.stride(axis) == target_strides[last] * extents[last]) {
                extents[last] *= extent;
            } else {
                extents[rank] = extent;
                source_strides[rank] = source.stride(axis);
                target_strides[rank++] = target.stride(axis);
            }
        }
    }

    [[nodiscard]] bool has_dense_runs() const {
        return source_strides[0] == 1 && target_strides[0] == 1;
    }

    /// Calls `visit(source_offset, target_offset)` at the start of each innermost run.
    template <class Visit> void for_each_run(const Visit& visit) const {
        Strides index{};
        std::ptrdiff_t source = 0;
        std::ptrdiff_t target = 0;
        for (;;) {
            visit(source, target);
            std::size_t axis = 1;
            for (; axis < rank && ++index[axis] == extents[axis]; ++axis) {
                index[axis] = 0;
                source -= (extents[axis] - 1) * source_strides[axis];
                target -= (extents[axis] - 1) * target_strides[axis];
            }
            if (axis >= rank) {
                return;
            }
            source += source_strides[axis];
            target += target_strides[axis];
        }
    }

    std::size_t rank = 0;
    Strides extents{};
    Strides source_strides{};
    Strides target_strides{};
};

} // namespace powertrain
