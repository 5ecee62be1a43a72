#pragma once

#include <cstddef>

#include "sinogram/geometry.hpp"

namespace powertrain::sino {

/// The square grid of frequencies that Fourier reconstruction moves the rows' spectra onto, with a
/// Kaiser-Bessel window.
class FrequencyGrid {
public:
    FrequencyGrid(const Projection& projection, std::size_t size);

    /// Cells along a side.
    [[nodiscard]] std::size_t length() const noexcept { return length_; }
    /// The frequencies along x that are kept, since slices are real.
    [[nodiscard]] std::size_t columns() const noexcept { return length_ / 2 + 1; }

    /// For each pixel along a side of a slice, the factor that undoes the window.
    [[nodiscard]] Array gains(const Context& context) const;

    /// Fills `band`, (planes, columns, length, 2, lanes), from `spectra`, (planes, angles, samples,
    /// 2, lanes). Every band begins at an even column.
    void fill_band(const Context& context, const Array& spectra, std::size_t first_column,
                   const Array& band) const;

private:
    Projection projection_;
    std::size_t size_;
    std::size_t length_;
};

} // namespace powertrain::sino
