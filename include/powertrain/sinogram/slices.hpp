#pragma once

#include <array>
#include <optional>

#include <powertrain/context.hpp>

// The last steps on f32 slices (Z, H, W) that are on the device.
namespace powertrain::sino {

struct Circle {
    /// The column and row of its centre, in halves of a pixel at the finest.
    double x = 0;
    double y = 0;
    double radius = 0;
};

struct FinishOptions {
    double scale = 1;
    /// Pixels outside it become 0.
    std::optional<Circle> circle{};
    /// For an integer output, the scaled values that become 0 and the highest integer.
    std::array<double, 2> range = {0, 1};
};

/// Scales into f32, which may be in place, or rounds into u8 or u16, where NaN gives 0.
POWERTRAIN_API void finish_into(const Context& context, const Array& slices, const Array& out,
                                const FinishOptions& options = {});

/// The means of 2 x 2 x 2 values, with each side halved and rounded up.
POWERTRAIN_API void halve_into(const Context& context, const Array& slices, const Array& out);

} // namespace powertrain::sino
