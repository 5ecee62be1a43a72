#pragma once

#include <span>
#include <vector>

namespace powertrain::sino {

struct Direction {
    double cosine;
    double sine;
};

/// Of an angle in degrees, and exact at right angles.
Direction direction_of(double angle);

/// In radians, and they sum to the period. Each is half the gap between an angle's neighbours
/// modulo the period; a missing wedge, over 5° and over 4 usual gaps, counts as one usual gap.
std::vector<double> angle_weights(std::span<const double> angles, double period);

/// The widest such wedge in degrees, or 0.
double missing_wedge(std::span<const double> angles, double period);

} // namespace powertrain::sino
