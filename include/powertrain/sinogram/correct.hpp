#pragma once

#include <optional>

#include <powertrain/context.hpp>

namespace powertrain::sino {

struct CorrectOptions {
    /// Frames taken without the beam, shaped like the flats. None stands for zeros.
    std::optional<Array> darks{};
    /// False stops at the transmission.
    bool minus_log = true;
};

/// Counts to attenuation: -ln max(T, 1e-6) with T = (I - D) / max(F - D, 1e-6), where F and D are
/// the means of the flat and the dark frames.
///
/// `radios` is (A, Z, N) and `flats` (K, Z, N) or (Z, N), each u8, u16 or f32. The result is f32
/// (A, Z, N). `out` may be `radios`, or `sinograms.swap_axes(0, 1)` to transpose in the same pass.
POWERTRAIN_API Array correct(const Context& context, const Array& radios, const Array& flats,
                             const CorrectOptions& options = {});
POWERTRAIN_API void correct_into(const Context& context, const Array& radios, const Array& flats,
                                 const Array& out, const CorrectOptions& options = {});

} // namespace powertrain::sino
