#pragma once

#include <bit>
#include <cstddef>
#include <vector>

#include <powertrain/sinogram/fbp.hpp>

namespace powertrain::sino {

/// What a row is padded to, with its edge values.
inline std::size_t padded_length(std::size_t columns) {
    return std::bit_ceil(2 * columns);
}

/// The filter's gain at each frequency from 0 to half the length, over the length.
std::vector<double> filter_gains(std::size_t length, Filter filter);

} // namespace powertrain::sino
