#pragma once

#include <powertrain/sinogram.hpp>

#include "python/binding.hpp"

// The options of the steps, which jobs on scans take too.
namespace powertrain::python {

POWERTRAIN_ENUM(sino::Stitch, exact, nabu);
POWERTRAIN_ENUM(sino::Fade, nabu, smooth);
POWERTRAIN_ENUM(sino::Normalization, chebyshev, subtraction, division);
POWERTRAIN_ENUM(sino::Filter, ramp, shepp_logan, hann);

POWERTRAIN_OPTIONS(sino::BuildOptions, halftomo, axis, stitch);
POWERTRAIN_OPTIONS(sino::StitchOptions, axis, stitch);
POWERTRAIN_OPTIONS(sino::WeightOptions, axis, fade);
POWERTRAIN_OPTIONS(sino::NormalizeOptions, kind, array);
POWERTRAIN_OPTIONS(sino::StripeOptions, size);
POWERTRAIN_OPTIONS(sino::FilterOptions, filter);
POWERTRAIN_OPTIONS(sino::BackProjectOptions, axis, angles, size);
POWERTRAIN_OPTIONS(sino::FbpOptions, axis, angles, size, filter, halftomo);

} // namespace powertrain::python
