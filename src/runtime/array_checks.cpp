#include "runtime/array_checks.hpp"

#include <algorithm>

#include "runtime/context_state.hpp"
#include "runtime/queue.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::runtime {
namespace {

std::size_t first_byte(const Array& array) {
    return Access::buffer(array)->origin + array.offset() * size_of(array.dtype());
}

bool same_steps(const Array& first, const Array& second) {
    for (std::size_t axis = 0; axis < first.rank(); ++axis) {
        const bool unused = first.extent(axis) == 1 && second.extent(axis) == 1;
        if (!unused && first.stride(axis) != second.stride(axis)) {
            return false;
        }
    }
    return first.rank() == second.rank() && first.dtype() == second.dtype();
}

/// Whether each axis steps over all that the finer axes span, so that no element occurs twice.
bool is_nested(const Shape& shape, const Strides& strides) {
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        std::ptrdiff_t finer_span = 0;
        for (std::size_t other = 0; other < shape.rank(); ++other) {
            const bool finer = other != axis && strides[other] <= strides[axis];
            finer_span +=
                finer ? static_cast<std::ptrdiff_t>(shape[other] - 1) * strides[other] : 0;
        }
        if (shape[axis] > 1 && finer_span >= strides[axis]) {
            return false;
        }
    }
    return true;
}

/// Whether `later`, which starts `gap` elements on, lies past `earlier` along an axis of one array.
bool are_separate_slices(const Array& earlier, const Array& later, std::size_t gap) {
    Shape whole = earlier.shape();
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
        whole[axis] = std::max(whole[axis], later.extent(axis));
    }
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
        const auto stride = static_cast<std::size_t>(earlier.stride(axis));
        if (stride != 0 && gap % stride == 0 && gap / stride >= earlier.extent(axis)) {
            Shape joined = whole;
            joined[axis] = gap / stride + later.extent(axis);
            if (is_nested(joined, earlier.strides())) {
                return true;
            }
        }
    }
    return false;
}

bool share_a_buffer(const Array& first, const Array& second) {
    return first.size() != 0 && second.size() != 0 &&
           Access::buffer(first)->root == Access::buffer(second)->root;
}

} // namespace

std::size_t row_alignment(const Array& array, std::size_t row_axis) {
    const auto& buffer = Access::buffer(array);
    const std::size_t element = size_of(array.dtype());
    std::size_t bits = (buffer ? buffer->alignment : 64) | array.offset() * element;
    for (std::size_t axis = 0; axis < row_axis; ++axis) {
        bits |= array.extent(axis) > 1 ? static_cast<std::size_t>(array.stride(axis)) * element : 0;
    }
    return bits & -bits;
}

std::size_t spanned_elements(const ArrayLayout& layout) {
    std::size_t span = layout.size() == 0 ? 0 : 1;
    for (std::size_t axis = 0; axis < layout.rank() && span != 0; ++axis) {
        const std::size_t reach =
            checked_product(layout.extent(axis) - 1, static_cast<std::size_t>(layout.stride(axis)));
        require(reach <= SIZE_MAX - span, "the strides do not fit in 64 bits");
        span += reach;
    }
    return span;
}

bool may_overlap(const Array& first, const Array& second) {
    if (!share_a_buffer(first, second)) {
        return false;
    }
    const bool in_order = first_byte(first) <= first_byte(second);
    const Array& earlier = in_order ? first : second;
    const Array& later = in_order ? second : first;
    const std::size_t gap = (first_byte(later) - first_byte(earlier)) / size_of(earlier.dtype());
    return gap < spanned_elements(earlier) &&
           !(same_steps(earlier, later) && are_separate_slices(earlier, later, gap));
}

bool same_view(const Array& first, const Array& second) {
    return share_a_buffer(first, second) && first_byte(first) == first_byte(second) &&
           first.shape() == second.shape() && same_steps(first, second);
}

} // namespace powertrain::runtime
