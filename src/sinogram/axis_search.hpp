#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include <powertrain/sinogram/axis.hpp>

#include "support/function_ref.hpp"

namespace powertrain::sino {

/// The slices that a scan is judged by: up to nine, evenly spread.
std::vector<std::size_t> probe_rows(std::size_t slices);

/// The sinogram (1, A, N) of a detector row. Only one is held at a time.
using Probe = FunctionRef<Array(std::size_t row)>;

struct FoundAxis {
    /// At the middle row of the detector.
    double axis;
    /// At its first and last rows, if the axis leans.
    std::optional<std::array<double, 2>> ends{};
};

/// As find_axis, from some of the `slices` rows. Without an endpoint, the last row of a half turn
/// is `steps_short` from being opposite the first.
FoundAxis search_axis(const Context& context, const std::vector<std::size_t>& rows,
                      std::size_t slices, Probe probe, const AxisOptions& options,
                      std::size_t steps_short = 1);

/// What a sinogram without angles seems to cover.
enum class Arc { unknown, half_turn, doubtful, full_turn, closed_turn };

Arc arc_of(const Context& context, const Array& sinogram);

} // namespace powertrain::sino
