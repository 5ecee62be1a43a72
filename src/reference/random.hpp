#pragma once

#include <cstddef>
#include <cstdint>

#include <powertrain/host_array.hpp>

// Seeded inputs that are the same with every standard library.
namespace powertrain::reference {

/// SplitMix64.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t bits() {
        std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
        mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
        mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
        return mixed ^ (mixed >> 31U);
    }

    /// From `low` to `high`, both included.
    std::size_t between(std::size_t low, std::size_t high) {
        return low + bits() % (high - low + 1);
    }

    /// From `low` up to but excluding `high`.
    double uniform(double low = 0, double high = 1) {
        return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
    }

private:
    std::uint64_t state_;
};

/// Integers over their whole range, floats in [0, 1). Fast enough for gigabytes.
HostArray random_array(DType dtype, const Shape& shape, std::uint64_t seed);

/// Integers from `low` to `high` inclusive, floats in [low, high).
HostArray random_array(DType dtype, const Shape& shape, std::uint64_t seed, double low,
                       double high);

} // namespace powertrain::reference
