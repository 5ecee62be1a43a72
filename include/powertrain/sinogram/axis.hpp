#pragma once

#include <powertrain/context.hpp>

namespace powertrain::sino {

struct AxisOptions {
    /// The rows are evenly spread over 360°, not 180°. The axis may then be anywhere on the
    /// detector that leaves the two halves 16 columns in common.
    bool full_turn = false;
    /// For 180°: how many columns to search on either side of the middle.
    double search = 50;
};

/// The rotation axis of one sinogram (A, N) of attenuation, or of the middle one of (Z, A, N), by
/// the methods of Vo et al. (2014 for 180°, 2021 for 360°). Leave out a last row that closes the
/// arc. It waits for the device, and warns if the best axis is at an end of the range searched.
POWERTRAIN_API double find_axis(const Context& context, const Array& sinogram,
                                const AxisOptions& options = {});

} // namespace powertrain::sino
