#pragma once

#include <filesystem>
#include <vector>

#include <powertrain/io/sinogram.hpp>

#include "pipeline/sinogram/coverage.hpp"
#include "pipeline/sinogram/scan_source.hpp"

namespace powertrain::io {

/// A scan and the steps from its sinograms to slices. It refers to the Context and the options.
class Reconstruction {
public:
    /// Checks all that it can without reading a pixel, and warns about what it assumes.
    Reconstruction(const Context& context, const std::filesystem::path& input,
                   const ReconstructOptions& options);

    [[nodiscard]] const ScanSource& source() const noexcept { return source_; }

    /// The sinogram (1, A, N) that the axis is judged by, without its stripes if they are removed.
    [[nodiscard]] Array axis_sinogram() const;
    [[nodiscard]] double find_axis(const Array& sinogram) const;

    /// How sinograms become slices about one axis.
    struct Geometry {
        double axis;
        /// Of the stitched rows, if they are stitched. Its size is always set.
        sino::FbpOptions fbp;
        std::size_t size;
    };

    [[nodiscard]] Geometry geometry(double axis) const;
    /// For the axis in the options, else the one that is found; warns if it looks wrong.
    [[nodiscard]] Geometry chosen_geometry() const;
    [[nodiscard]] std::size_t scratch_per_slice() const;

    /// Both work in place, and only if the options ask for them.
    void remove_stripes(const Array& sinograms) const;
    void normalize(const Array& sinograms) const;
    void back_project(const Array& sinograms, const Geometry& geometry, const Array& out) const;

private:
    const Context& context_;
    const ReconstructOptions& options_;
    ScanSource source_;
    Coverage coverage_;
    /// How many rows are stitched; 0 if none are.
    std::size_t stitched_rows_ = 0;
};

} // namespace powertrain::io
