#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace powertrain::io {

/// What a scan's angles, in degrees and modulo 360, cover.
class Coverage {
public:
    explicit Coverage(std::span<const double> angles);

    /// Each angle, counted from where the arc starts.
    [[nodiscard]] const std::vector<double>& turned() const { return turned_; }
    /// From there to one step past its end.
    [[nodiscard]] double arc() const { return arc_; }
    [[nodiscard]] bool reaches(double degrees) const { return arc_ >= degrees - 1.5 * step_; }
    /// It may have a gap, as where projections were dropped or a post was in the way.
    [[nodiscard]] bool is_full_turn() const { return reaches(360) || arc_ >= 330; }

    /// How many rows make one full turn in even steps, which is all of them or all but a last one
    /// that repeats the first. 0 if they do not.
    [[nodiscard]] std::size_t even_turn() const { return even_turn_; }

    /// The rows that lie nearest to even steps, in ascending order: over a full turn if this is
    /// one, or else over the first 180 degrees.
    [[nodiscard]] std::vector<std::size_t> even_rows() const;
    /// The row that lies so far along the arc, if there is one.
    [[nodiscard]] std::optional<std::size_t> row_at(double degrees) const;
    /// From the last of the even rows, for an arc of more than one row.
    [[nodiscard]] std::size_t steps_short_of(double degrees) const;

private:
    struct Row {
        double angle;
        std::size_t index;
    };

    std::vector<double> turned_;
    std::vector<Row> sorted_;
    double step_ = 0;
    double arc_ = 0;
    std::size_t even_turn_ = 0;
};

} // namespace powertrain::io
