#pragma once

#include <algorithm>
#include <cstddef>

#include <powertrain/shape.hpp>

#include "support/arithmetic.hpp"

namespace powertrain::pipeline::raster {

/// Chunks of at most `chunk` that cover `whole`, numbered in C order.
struct ChunkGrid {
    Shape whole;
    Shape chunk;

    [[nodiscard]] std::size_t along(std::size_t axis) const {
        return ceil_div(whole[axis], chunk[axis]);
    }

    [[nodiscard]] std::size_t count() const { return along(0) * along(1) * along(2) * along(3); }

    [[nodiscard]] Shape origin(std::size_t index) const {
        Shape first = whole;
        for (std::size_t axis = whole.rank(); axis-- > 0; index /= along(axis)) {
            first[axis] = index % along(axis) * chunk[axis];
        }
        return first;
    }

    [[nodiscard]] Shape extent(std::size_t index) const {
        Shape size = origin(index);
        for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
            size[axis] = std::min(chunk[axis], whole[axis] - size[axis]);
        }
        return size;
    }
};

} // namespace powertrain::pipeline::raster
