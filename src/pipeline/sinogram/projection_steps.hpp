#pragma once

#include <optional>

#include <powertrain/io/sinogram.hpp>

#include "pipeline/sinogram/scan_source.hpp"

namespace powertrain::io {

/// ProjectionOptions, checked and completed for one scan. Slices and columns here are binned ones,
/// and rows are the detector's.
class ProjectionSteps {
public:
    ProjectionSteps(const ScanSource& source, const ProjectionOptions& options);

    [[nodiscard]] std::size_t bin() const noexcept { return options_.bin; }
    /// (A, Z, N) after binning.
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
    /// The slices of some rows. Adjacent ranges give adjacent slices.
    [[nodiscard]] Slab slices_of(const Slab& rows) const;
    [[nodiscard]] double binned_axis(double axis) const;
    /// In micrometres, after binning.
    [[nodiscard]] std::optional<double> pixel_size() const { return pixel_size_; }
    /// Throws, saying why there is none and that `flag` needs it.
    [[nodiscard]] double required_pixel_size(const char* flag) const;
    [[nodiscard]] std::optional<Optics> optics() const { return optics_; }

    /// The rows that `launch` needs for some slices.
    [[nodiscard]] Slab rows_for(const Slab& slices) const;
    /// Zingers and binning come between the correction and its logarithm.
    [[nodiscard]] bool wants_transmission() const;
    /// From what ScanSource::launch makes of those rows to the slices' attenuation (A, Z, N), or
    /// their transmission if filters().
    [[nodiscard]] Array launch(const Context& context, Array radios, const Slab& slices) const;

    /// Whether whole projections are filtered, and how many slices away that reaches.
    [[nodiscard]] bool filters() const { return options_.paganin || options_.unsharp; }
    [[nodiscard]] std::size_t reach() const noexcept { return reach_; }
    [[nodiscard]] std::size_t filter_scratch(const Context& context, const Shape& shape) const;
    /// Transmission to the attenuation of the slices from `first` on. It overwrites its input.
    void filter(const Context& context, Array transmission, std::size_t first,
                const Array& out) const;

private:
    const ScanSource& source_;
    ProjectionOptions options_;
    Shape shape_;
    std::optional<double> pixel_size_;
    std::optional<Optics> optics_;
    sino::PaganinOptions paganin_;
    sino::UnsharpOptions unsharp_;
    std::size_t reach_ = 0;
};

/// Whether the steps make sense only for corrected counts, or attenuation.
inline bool needs_attenuation(const ProjectionOptions& options) {
    return options.zingers || options.paganin || options.unsharp;
}

} // namespace powertrain::io
