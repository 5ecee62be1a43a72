#pragma once

#include <optional>

#include "pipeline/sinogram/feed.hpp"

namespace powertrain::io {

/// The steps from a scan's sinograms to f32 slices. It refers to the feed and the options.
class Reconstruction {
public:
    /// Throws for options that cannot work with any scan.
    static void check(const ReconstructOptions& options);

    /// Roughly, before the axis is known.
    static CostOfSlab estimated_cost(const SinogramFeed& feed, const ReconstructOptions& options);

    /// The axes are as in the options.
    Reconstruction(const SinogramFeed& feed, const ReconstructOptions& options, double axis,
                   std::optional<double> last_axis);

    /// Of what looks wrong in the angles and the axis.
    void warn() const;

    /// (rows, columns)
    [[nodiscard]] const Shape& slice_shape() const noexcept { return slice_shape_; }
    /// Of the slices as outputs, and of the scratch memory.
    [[nodiscard]] SlabCost cost(std::size_t slices) const;

    /// Stripes and normalisation, in place.
    void clean(const Array& sinograms) const;
    /// From the clean sinograms of a slab, in the units and within the circle that were asked for.
    void solve(const Slab& slab, const Array& sinograms, const Array& out) const;

private:
    /// Of the rows that are solved, which may be stitched, about a binned axis.
    [[nodiscard]] sino::FbpOptions geometry(double axis) const;
    [[nodiscard]] Shape solved_shape(std::size_t slices, double axis) const;
    [[nodiscard]] sino::IterativeOptions iterative(const sino::FbpOptions& geometry) const;
    [[nodiscard]] double axis_of(std::size_t slice) const;
    void solve_about(double axis, const Array& sinograms, const Array& out) const;

    const SinogramFeed& feed_;
    const Context& context_;
    const ReconstructOptions& options_;
    double axis_;
    std::optional<double> last_axis_;
    /// With a last axis: so many slices, counted from the scan's first, share one axis.
    std::size_t sharing_ = 1;
    /// How many rows are stitched; 0 if none are.
    std::size_t stitched_rows_ = 0;
    /// The overlap of a full turn is faded.
    bool weighted_ = false;
    std::optional<std::size_t> size_;
    Shape slice_shape_;
    double scale_ = 1;
};

} // namespace powertrain::io
