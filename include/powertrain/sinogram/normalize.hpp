#pragma once

#include <optional>

#include <powertrain/context.hpp>

namespace powertrain::sino {

enum class Normalization {
    /// Takes from each row its share of a constant, a slope and a parabola, as ESRF's nabu does.
    chebyshev,
    subtraction,
    /// Division by zero gives an infinity or NaN.
    division
};

struct NormalizeOptions {
    Normalization kind = Normalization::chebyshev;
    /// What is subtracted or divided by, in every sinogram: (N), (1, N) or (A, N).
    std::optional<Array> array{};
};

/// Takes (A, N) or (Z, A, N). `out` may be `sinograms`.
POWERTRAIN_API Array normalize(const Context& context, const Reader& sinograms,
                               const NormalizeOptions& options = {});
POWERTRAIN_API void normalize_into(const Context& context, const Reader& sinograms,
                                   const Writer& out, const NormalizeOptions& options = {});

} // namespace powertrain::sino
