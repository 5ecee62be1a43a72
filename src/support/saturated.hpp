#pragma once

#include <limits>

namespace powertrain {

/// The integer of type T for a whole number. A double rounds the greatest of 64 bits up, past the
/// type's range; this gives it back.
template <class T> T saturated(double value) {
    using Limits = std::numeric_limits<T>;
    return value >= static_cast<double>(Limits::max())  ? Limits::max()
           : value > static_cast<double>(Limits::min()) ? static_cast<T>(value)
                                                        : Limits::min();
}

} // namespace powertrain
