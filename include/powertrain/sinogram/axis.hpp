#pragma once

#include <limits>

#include <powertrain/context.hpp>

namespace powertrain::sino {

struct AxisOptions {
    /// The rows are evenly spread over 360°, not 180°. The halves must have 16 columns in common;
    /// for 180°, the first and the last row must share a tenth of the detector too.
    bool full_turn = false;
    /// For 180°: how many columns to search on either side of the middle.
    double search = std::numeric_limits<double>::infinity();
    /// The last row closes the arc.
    bool endpoint = false;
};

/// The rotation axis of a sinogram (A, N) of attenuation, or of a stack (Z, A, N), in which it
/// looks at up to nine slices. It waits for the device, warns if the axis leans, and throws if
/// nothing in the sinograms shows where it is.
POWERTRAIN_API double find_axis(const Context& context, const Array& sinogram,
                                const AxisOptions& options = {});

} // namespace powertrain::sino
