#pragma once

#include <cstddef>
#include <cstdint>

#include "support/require.hpp"

namespace powertrain {

constexpr std::size_t ceil_div(std::size_t value, std::size_t divisor) noexcept {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) noexcept {
    return ceil_div(value, multiple) * multiple;
}

inline std::size_t checked_product(std::size_t first, std::size_t second) {
    require((first | second) <= UINT32_MAX || second == 0 || first <= SIZE_MAX / second,
            "the size ", first, " x ", second, " does not fit in 64 bits");
    return first * second;
}

/// The index along each axis of the element that comes `position`th in C order.
inline Shape index_in(const Shape& shape, std::size_t position) {
    Shape index = shape;
    for (std::size_t axis = shape.rank(); axis-- > 0; position /= shape[axis]) {
        index[axis] = position % shape[axis];
    }
    return index;
}

} // namespace powertrain
