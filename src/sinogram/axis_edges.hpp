#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <powertrain/context.hpp>

// A beam that drifts, or a row without beam, can outweigh the sample in the values of opposite
// projections, but hardly in their edges.
namespace powertrain::sino {

/// The log-likelihood that pairs of rows have edges, of any width, that mirror each other about
/// s / 2, for each s from 0 to 2N - 2. Rows and widths that show only noise add next to nothing.
class EdgeEvidence {
public:
    /// The rows are (R, N). `trust`, from 0 to 1, weighs each column.
    EdgeEvidence(const Context& context, const HostView& first, const HostView& second,
                 std::span<const double> trust);

    EdgeEvidence& operator+=(const EdgeEvidence& other);

    struct Peak {
        double axis;
        /// Over the median of the axes tried.
        double height;
        /// How far the axis can move before it is much less likely.
        double doubt;
        /// How much less evidence an axis may have, and still be as good.
        double slack;
        /// It is too high for chance, has no rival, and is not at an end of the axes tried.
        bool clear;
    };

    /// The arguments are those of MirrorFit::best.
    [[nodiscard]] Peak peak(double centre, double reach, std::size_t shared) const;
    /// Whether an axis that was found otherwise is about as likely as the peak.
    [[nodiscard]] bool allows(double axis, const Peak& peak) const;
    /// The most within half a column.
    [[nodiscard]] double near(double axis) const;

private:
    std::vector<double> evidence_;
};

} // namespace powertrain::sino
