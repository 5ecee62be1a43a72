#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <powertrain/context.hpp>

// The coarse search for the axis: projections that lie opposite are each other's mirror image.
namespace powertrain::sino {

/// A few rows (R, N) of a sinogram on the host, under a median of five columns and less their
/// means.
struct SmoothRows {
    SmoothRows(const Array& sinogram, const std::vector<std::size_t>& rows);

    HostArray values;
    /// They vary along the detector by more than their noise explains.
    bool show_a_sample = false;
    /// For each column: 1, or less where it is far noisier than most, as behind a slit.
    std::vector<double> trust;

    /// The sum of the squared differences between two of them.
    [[nodiscard]] double distance(std::size_t one, std::size_t other) const;
};

/// How well pairs of rows mirror each other about s / 2, for each s from 0 to 2N - 2.
class MirrorFit {
public:
    MirrorFit(const Context& context, const HostView& first, const HostView& second);
    /// With their mirror_products at hand. The shared columns lose their mean, or with `level`
    /// their straight line.
    MirrorFit(const HostView& first, const HostView& second, const HostView& all_products,
              bool level);

    MirrorFit& operator+=(const MirrorFit& other);

    /// The sum of the squares of all the rows.
    [[nodiscard]] double energy() const { return energy_; }

    [[nodiscard]] double shared_columns(std::size_t s) const;
    /// Air mirrors air, so `floor` times the rows' usual energy is added to that of the columns.
    [[nodiscard]] double correlation(std::size_t s, double floor) const;

    struct Best {
        double axis;
        /// 0 for mirror images, and about 1 for rows that have nothing in common.
        double score;
        /// No axis beyond it was tried.
        bool at_an_end;
    };

    /// Among the axes within `reach` of `centre` that leave the rows `shared` columns in common.
    [[nodiscard]] Best best(double centre, double reach, std::size_t shared) const;

private:
    /// Over the shared columns, less their means: the sums of P² + Q², and of PQ.
    std::vector<double> squares_;
    std::vector<double> products_;
    double energy_ = 0;
};

/// The first and the last s for MirrorFit::best.
std::array<std::size_t, 2> trials_within(std::size_t columns, double centre, double reach,
                                         std::size_t shared);

/// Where the lowest score is. Among dips that differ by no more than rounding, as a symmetric
/// sample gives, the most central one wins.
std::size_t best_trial(std::span<const double> scores);

/// That place to a fraction of a step, by a parabola.
double refined_trial(std::span<const double> scores, std::size_t best);

} // namespace powertrain::sino
