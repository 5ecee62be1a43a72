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

double within_a_turn(double angle) {
    return angle - 360 * std::floor(angle / 360);
}

/// The angle after the widest gap, within a turn.
double start_of_arc(std::span<const double> angles) {
    std::vector<double> sorted(angles.size());
    std::transform(angles.begin(), angles.end(), sorted.begin(), within_a_turn);
    std::sort(sorted.begin(), sorted.end());
    double start = sorted.front();
    double widest = 1.01 * (start + 360 - sorted.back());
    for (std::size_t index = 1; index < sorted.size(); ++index) {
        if (const double gap = sorted[index] - sorted[index - 1]; gap > widest) {
            start = sorted[index];
            widest = 1.01 * gap;
        }
    }
    return start;
}

} // namespace

Coverage::Coverage(std::span<const double> angles) {
    const std::size_t count = angles.size();
    const std::vector<double> smooth = unwrapped(angles);
    if (count > 1) {
        even_turn_ =
            turns_evenly(smooth, count) ? count : (turns_evenly(smooth, count - 1) ? count - 1 : 0);
    }
    const double start = start_of_arc(angles);
    for (const double angle : angles) {
        turned_.push_back(within_a_turn(within_a_turn(angle) - start));
        sorted_.push_back({turned_.back(), sorted_.size()});
    }
    std::stable_sort(sorted_.begin(), sorted_.end(), [](const Row& first, const Row& second) {
        return first.angle < second.angle;
    });
    // A row that closes a turn, or repeats another, adds nothing.
    const double same = 0.1 * sorted_.back().angle / static_cast<double>(count);
    const auto repeats = [&](const Row& one, const Row& next) {
        return next.angle - one.angle <= same;
    };
    sorted_.erase(std::unique(sorted_.begin(), sorted_.end(), repeats), sorted_.end());
    if (sorted_.size() > 1) {
        step_ = sorted_.back().angle / static_cast<double>(sorted_.size() - 1);
        arc_ = sorted_.back().angle + step_;
    }
}

std::optional<std::size_t> Coverage::row_at(double degrees) const {
    const auto row = std::find_if(sorted_.begin(), sorted_.end(), [&](const Row& other) {
        return std::abs(other.angle - degrees) <= step_ / 4;
    });
    return row == sorted_.end() ? std::nullopt : std::optional(row->index);
}

std::size_t Coverage::steps_short_of(double degrees) const {
    return 1 + static_cast<std::size_t>(std::lround(std::max(degrees - arc_, 0.0) / step_));
}

std::vector<std::size_t> Coverage::even_rows() const {
    const double arc = is_full_turn() ? 360 : std::min(180.0, arc_);
    const std::ptrdiff_t count =
        is_full_turn() ? std::lround(arc / step_)
                       : std::count_if(sorted_.begin(), sorted_.end(),
                                       [&](const Row& row) { return row.angle < arc - step_ / 4; });
    std::vector<std::size_t> rows;
    auto nearest = sorted_.begin();
    for (std::ptrdiff_t step = 0; step < count; ++step) {
        const double wanted = arc * static_cast<double>(step) / static_cast<double>(count);
        while (nearest + 1 != sorted_.end() && nearest[0].angle + nearest[1].angle < 2 * wanted) {
            ++nearest;
        }
        rows.push_back(nearest->index);
    }
    return rows;
}

} // namespace powertrain::io
