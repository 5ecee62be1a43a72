#pragma once

#include <cstddef>
#include <cstdint>

namespace powertrain::runtime {

/// Caps on what a device allows, from POWERTRAIN_LIMITS ("group=4,local=16K"). They let one
/// machine stand in for a smaller one, and let a user keep part of a card free.
struct Limits {
    std::size_t group = SIZE_MAX;
    std::size_t local = SIZE_MAX;
    std::size_t allocation = SIZE_MAX;
    std::size_t memory = SIZE_MAX;
    /// Work-items in one launch. Some drivers count them in 32 bits.
    std::size_t launch = INT32_MAX;
    /// With "bus=1", memory that is shared with the host is treated as a discrete GPU's is.
    std::size_t bus = SIZE_MAX;
};

Limits limits_from_environment();

} // namespace powertrain::runtime
