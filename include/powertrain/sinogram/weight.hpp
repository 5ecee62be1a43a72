#pragma once

#include <optional>

#include <powertrain/context.hpp>

namespace powertrain::sino {

enum class Fade {
    /// The straight ramp of ESRF's nabu, under which opposite rays sum to a little over 1.
    nabu,
    /// A squared sine, under which they sum to exactly 1.
    smooth
};

struct WeightOptions {
    /// Required.
    std::optional<double> axis{};
    Fade fade = Fade::smooth;
};

/// Fades the columns that a 360° scan with an off-centre axis sees twice, to 0 at the detector's
/// nearer edge. Takes (A, N) or (Z, A, N). `out` may be `sinograms`.
POWERTRAIN_API Array weight(const Context& context, const Reader& sinograms,
                            const WeightOptions& options);
POWERTRAIN_API void weight_into(const Context& context, const Reader& sinograms, const Writer& out,
                                const WeightOptions& options);

} // namespace powertrain::sino
