#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <powertrain/context.hpp>

#include "imaging/transform_plan.hpp"

namespace powertrain::imaging {

/// How cl/imaging/transform.cl divides the output, and lays out a tile's source in local memory.
struct TransformTiles {
    TransformTiles(const Context& context, const SourceMap& map, std::size_t pixel_bytes);

    [[nodiscard]] std::size_t local_bytes() const { return box.height * pitch * 4; }

    std::size_t lanes;
    /// The pixels that a work-item makes at once to fill whole words. A row's tiles move left by
    /// less than this.
    std::size_t run;
    Size tile;
    Range group;
    /// The source under a tile: from its first pixel's position to the least one, and its size.
    std::array<std::int64_t, 2> box_offset{};
    Size box;
    /// The most 16-byte pieces that a row of the box has at any angle.
    std::size_t quads = 0;
    /// Words from one row of the box to the next.
    std::size_t pitch = 0;
};

} // namespace powertrain::imaging
