#pragma once

#include <array>
#include <span>
#include <vector>

#include "pipeline/sinogram/slabs.hpp"

namespace powertrain::io {

/// Takes f32 slices on the device, slab after slab, to a volume of any type and its smaller levels.
class VolumeSink {
public:
    /// `range` is for integers. Slabs count from the volume's first slice.
    VolumeSink(Context context, std::vector<Writer> levels, const std::array<double, 2>& range);

    /// From the cost of making the slices.
    [[nodiscard]] SlabCost cost(SlabCost slices) const;
    /// One for each level. A slab may complete no slice of a small one.
    [[nodiscard]] std::vector<Writer> outputs(const Slab& slab) const;
    /// Where to make the slab's slices, before `deliver`.
    [[nodiscard]] Array room(std::span<const Array> outputs) const;
    void deliver(const Slab& slab, const Array& slices, std::span<const Array> outputs);

private:
    /// How many slices of a level the first `end` of the volume complete.
    [[nodiscard]] std::size_t completed(std::size_t level, std::size_t end) const;
    void halve(std::size_t level, Array slices, bool last, const Array& out);

    Context context_;
    std::vector<Writer> levels_;
    std::array<double, 2> range_;
    /// For each level, room for a pair of slices, and whether the first waits there for the second.
    struct Pair {
        Array slices{};
        bool waits = false;
    };
    std::vector<Pair> pairs_;
};

/// The percentiles 0.1 and 99.9 of values that come some at a time. It keeps only the extremes.
class RangeFinder {
public:
    explicit RangeFinder(std::size_t most_values) : kept_(most_values / 1000 + 2) {}

    void add(std::span<const float> values);
    [[nodiscard]] std::array<double, 2> range() const;

private:
    std::size_t kept_;
    std::size_t count_ = 0;
    /// In ascending order: the lowest values, and the negatives of the highest.
    std::array<std::vector<float>, 2> extremes_;
};

} // namespace powertrain::io
