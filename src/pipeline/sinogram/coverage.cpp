#include "pipeline/sinogram/coverage.hpp"

#include <algorithm>
#include <cmath>

namespace powertrain::io {
namespace {

/// An encoder that counts from 0 to 360 starts again in the middle of a scan.
std::vector<double> unwrapped(std::span<const double> angles) {
    std::vector<double> smooth(angles.begin(), angles.end());
    double turns = 0;
    for (std::size_t index = 1; index < angles.size(); ++index) {
        const double jump = angles[index] - angles[index - 1];
        turns -= std::abs(std::abs(jump) - 360) < 30 ? std::copysign(360, jump) : 0;
        smooth[index] += turns;
    }
    return smooth;
}

/// Whether the angles go round, either way, in steps of 360° / `steps`, give or take a quarter.
bool turns_evenly(std::span<const double> angles, std::size_t steps) {
    const double step = std::copysign(360 / static_cast<double>(steps), angles.back() - angles[0]);
    for (std::size_t index = 0; index < angles.size(); ++index) {
        if (std::abs((angles[index] - angles[0]) / step - static_cast<double>(index)) > 0.25) {
            return false;
        }
    }
    return true;
}

} // namespace

Coverage::Coverage(std::span<const double> angles) {
    const std::vector<double> smooth = unwrapped(angles);
    for (const double angle : smooth) {
        sorted_.push_back({angle, sorted_.size()});
    }
    std::stable_sort(sorted_.begin(), sorted_.end(), [](const Row& first, const Row& second) {
        return first.angle < second.angle;
    });
    const std::size_t count = angles.size();
    if (count > 1) {
        const double span = sorted_.back().angle - sorted_.front().angle;
        step_ = span / static_cast<double>(count - 1);
        arc_ = span + step_;
        even_turn_ =
            turns_evenly(smooth, count) ? count : (turns_evenly(smooth, count - 1) ? count - 1 : 0);
    }
}

std::vector<std::size_t> Coverage::even_rows(double degrees) const {
    const double arc = std::min(degrees, arc_);
    const double lowest = sorted_.front().angle;
    const auto count = std::count_if(sorted_.begin(), sorted_.end(), [&](const Row& row) {
        return row.angle - lowest < arc - step_ / 4;
    });
    std::vector<std::size_t> rows;
    auto nearest = sorted_.begin();
    for (std::ptrdiff_t step = 0; step < count; ++step) {
        const double wanted = lowest + arc * static_cast<double>(step) / static_cast<double>(count);
        while (nearest + 1 != sorted_.end() && nearest[0].angle + nearest[1].angle < 2 * wanted) {
            ++nearest;
        }
        rows.push_back(nearest->index);
    }
    return rows;
}

} // namespace powertrain::io
