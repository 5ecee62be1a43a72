#pragma once

#include <cstddef>
#include <optional>

#include <powertrain/context.hpp>

// Filters on whole projections (A, Z, N) of transmission, before the logarithm.
namespace powertrain::sino {

struct PaganinOptions {
    /// All four are required, and positive. The sample's δ / β.
    std::optional<double> delta_beta{};
    /// Of the beam, in keV.
    std::optional<double> energy{};
    /// From the sample to the detector, in metres.
    std::optional<double> distance{};
    /// In micrometres.
    std::optional<double> pixel_size{};
    /// Rows that are read for their neighbours' sake, and left out of the result.
    std::size_t skip_top = 0;
    std::size_t skip_bottom = 0;
};

/// How many rows on either side bear on a row: with so many, a slab agrees with the whole to 3e-4.
POWERTRAIN_API std::size_t paganin_reach(const PaganinOptions& options);

POWERTRAIN_API Shape paganin_shape(const Shape& transmission, const PaganinOptions& options);

/// Phase retrieval for a sample of one material (Paganin et al. 2002). Divides each projection's
/// spectrum by 1 + (2π L f)², with L² = λ · distance · δ / β / 4π, after padding it with its edges.
/// Projections 2k and 2k + 1 share a transform, so a NaN in one spoils both.
POWERTRAIN_API Array paganin(const Context& context, const Reader& transmission,
                             const PaganinOptions& options);
POWERTRAIN_API void paganin_into(const Context& context, const Reader& transmission,
                                 const Writer& out, const PaganinOptions& options);

struct UnsharpOptions {
    double amount = 1;
    /// Of the Gaussian, in pixels: above 0 and at most 64.
    double sigma = 1;
};

/// The Gaussian's radius, ceil(4 sigma).
POWERTRAIN_API std::size_t unsharp_reach(const UnsharpOptions& options);

/// (1 + amount) T - amount G(T), where G blurs each projection with mirrored edges. It gives back
/// some of the sharpness that `paganin` takes. `out` may be `transmission`.
POWERTRAIN_API Array unsharp(const Context& context, const Reader& transmission,
                             const UnsharpOptions& options = {});
POWERTRAIN_API void unsharp_into(const Context& context, const Reader& transmission,
                                 const Writer& out, const UnsharpOptions& options = {});

} // namespace powertrain::sino
