#include <powertrain/shape.hpp>

#include <algorithm>
#include <cstdint>

#include "support/require.hpp"

namespace powertrain {

Shape::Shape(std::span<const std::size_t> extents) {
    for (const std::size_t extent : extents) {
        push_back(extent);
    }
}

std::size_t Shape::size() const {
    // Small enough that a count of bytes, of any element type, fits a signed 64-bit offset.
    constexpr std::size_t limit = std::size_t{1} << 59U;
    std::size_t product = 1;
    for (const std::size_t extent : *this) {
        const std::size_t factor = std::max<std::size_t>(extent, 1);
        // Every launch asks, so only large numbers pay for a division.
        require((factor | product) >> 29U == 0 || factor <= limit / product, "the shape ", *this,
                " has a negative extent or too many elements");
        product *= factor;
    }
    return std::find(begin(), end(), 0) == end() ? product : 0;
}

void Shape::push_back(std::size_t extent) {
    require(rank_ < max_rank, "an array has at most ", max_rank, " axes");
    extents_[rank_++] = extent;
}

std::string to_string(const Shape& shape) {
    std::string text = "(";
    for (const std::size_t& extent : shape) {
        text += concat(&extent == shape.begin() ? "" : ", ", static_cast<std::int64_t>(extent));
    }
    return text + (shape.rank() == 1 ? ",)" : ")");
}

} // namespace powertrain
