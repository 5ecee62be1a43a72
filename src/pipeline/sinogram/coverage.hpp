#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace powertrain::io {

/// What a scan's angles, in degrees, cover.
class Coverage {
public:
    explicit Coverage(std::span<const double> angles);

    /// From the lowest angle to one step past the highest.
    [[nodiscard]] double arc() const { return arc_; }
    [[nodiscard]] bool reaches(double degrees) const { return arc_ >= degrees - 1.5 * step_; }

    /// How many rows make one full turn in even steps, which is all of them or all but a last one
    /// that repeats the first. 0 if they do not.
    [[nodiscard]] std::size_t even_turn() const { return even_turn_; }

    /// The rows that lie nearest to even steps over the first `degrees`, in ascending order.
    [[nodiscard]] std::vector<std::size_t> even_rows(double degrees) const;

private:
    struct Row {
        double angle;
        std::size_t index;
    };

    std::vector<Row> sorted_;
    double step_ = 0;
    double arc_ = 0;
    std::size_t even_turn_ = 0;
};

} // namespace powertrain::io
