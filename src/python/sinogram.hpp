#pragma once

#include <powertrain/sinogram.hpp>

#include "python/binding.hpp"

// The options of the steps, which jobs on scans take too.
namespace powertrain::python {

POWERTRAIN_ENUM(sino::Stitch, exact, nabu);
POWERTRAIN_ENUM(sino::Fade, nabu, smooth);
POWERTRAIN_ENUM(sino::Normalization, chebyshev, subtraction, division);
POWERTRAIN_ENUM(sino::Filter, ramp, shepp_logan, hann);
POWERTRAIN_ENUM(sino::StripeMethod, sort, all);

/// (left, right, top, bottom)
template <> struct Converter<sino::Region> {
    static sino::Region from(nb::handle value) {
        const auto sides = from_python<std::array<std::size_t, 4>>(value);
        return {sides[0], sides[1], sides[2], sides[3]};
    }
};

POWERTRAIN_OPTIONS(sino::BuildOptions, halftomo, axis, stitch);
POWERTRAIN_OPTIONS(sino::StitchOptions, axis, stitch);
POWERTRAIN_OPTIONS(sino::WeightOptions, axis, fade);
POWERTRAIN_OPTIONS(sino::NormalizeOptions, kind, array);
POWERTRAIN_OPTIONS(sino::StripeOptions, size, method, large, snr);
POWERTRAIN_OPTIONS(sino::FilterOptions, filter);
POWERTRAIN_OPTIONS(sino::BackProjectOptions, axis, angles, size, region);
POWERTRAIN_OPTIONS(sino::FbpOptions, axis, angles, size, filter, halftomo, region);
POWERTRAIN_OPTIONS(sino::ProjectOptions, count, angles, axis, columns);
POWERTRAIN_OPTIONS(sino::IterativeOptions, axis, angles, size, halftomo, region, iterations,
                   nonnegative);
POWERTRAIN_OPTIONS(sino::PaganinOptions, delta_beta, energy, distance, pixel_size, skip_top,
                   skip_bottom);
POWERTRAIN_OPTIONS(sino::UnsharpOptions, amount, sigma);

} // namespace powertrain::python
