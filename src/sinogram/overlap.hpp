#pragma once

#include <cstddef>

namespace powertrain::sino {

/// How an off-centre axis divides the detector.
struct Overlap {
    Overlap(std::size_t columns, double axis)
        : left(axis < static_cast<double>(columns - 1) / 2),
          reach(left ? static_cast<double>(columns - 1) - axis : axis),
          margin(left ? axis : static_cast<double>(columns - 1) - axis) {}

    /// Column 0 is the nearer edge.
    bool left;
    /// From the axis to the further edge.
    double reach;
    /// From the axis to the nearer edge; negative for an axis beyond it.
    double margin;
};

} // namespace powertrain::sino
