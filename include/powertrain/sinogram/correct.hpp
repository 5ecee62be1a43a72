#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <powertrain/context.hpp>

namespace powertrain::sino {

/// What was repaired in one detector row. An array of them is u32 (Z, 5).
struct Repairs {
    std::uint32_t pixels;
    std::uint32_t projections;
    std::uint32_t flats;
    std::uint32_t darks;
    /// 1 if the flats are no brighter than the darks.
    std::uint32_t without_beam;
};

struct CorrectOptions {
    /// Frames taken without the beam, shaped like the flats. None stands for zeros.
    std::optional<Array> darks{};
    /// False stops at the transmission.
    bool minus_log = true;
    /// Multiplies F - D, for flats that were exposed otherwise than the radios.
    double flat_scale = 1;
    /// When each radio and each flat was taken, as ascending frame numbers. Flats without a radio
    /// between them are then averaged, and F is linear in time from one such run to the next.
    std::vector<std::size_t> radio_frames{};
    std::vector<std::size_t> flat_frames{};

    /// Leaves out flats and darks whose level is far from the others', and interpolates pixels
    /// that are dead, erratic, not finite or not above the dark, and projections without the beam.
    bool repair = false;
    /// Which radios are neighbours, if they are not in the order of their angles.
    std::vector<double> angles{};
    /// Receives the Repairs. Without it, a repair waits for the device and warns of them.
    std::optional<Array> repairs{};
};

/// Counts to attenuation: -ln max(T, 1e-6) with T = (I - D) / max(F - D, 1e-6), where F and D are
/// the means of the flat and the dark frames. No detector row depends on another.
///
/// `radios` is (A, Z, N) and `flats` (K, Z, N) or (Z, N), each u8, u16 or f32. The result is f32
/// (A, Z, N). `out` may be `radios`, or `sinograms.swap_axes(0, 1)` to transpose in the same pass.
POWERTRAIN_API Array correct(const Context& context, const Reader& radios, const Array& flats,
                             const CorrectOptions& options = {});
POWERTRAIN_API void correct_into(const Context& context, const Reader& radios, const Array& flats,
                                 const Writer& out, const CorrectOptions& options = {});

struct RepairOptions {
    /// As in CorrectOptions.
    std::optional<Array> repairs{};
};

/// For f32 radios (A, Z, N) that hold attenuation already: what is not finite is interpolated along
/// its row. `out` may be `radios`.
POWERTRAIN_API Array repair(const Context& context, const Reader& radios,
                            const RepairOptions& options = {});
POWERTRAIN_API void repair_into(const Context& context, const Reader& radios, const Writer& out,
                                const RepairOptions& options = {});

/// Two bands of `width` columns that the sample never shades. They may be the same.
struct AirOptions {
    std::size_t first = 0;
    std::size_t second = 0;
    std::size_t width = 1;
};

/// Stands in for flats: f32 (Z, N), each row the mean of the brighter band over all angles.
POWERTRAIN_API Array air_flat(const Context& context, const Array& radios,
                              const AirOptions& options);

} // namespace powertrain::sino
