#pragma once

#include <cstddef>
#include <optional>

#include <powertrain/context.hpp>

namespace powertrain::sino {

enum class Stitch {
    /// To a fraction of a pixel, for any axis on the detector and any number of angles.
    exact,
    /// The numbers of ESRF's nabu, which moves the axis to a half-integer.
    nabu
};

struct StitchOptions {
    /// Required.
    std::optional<double> axis{};
    Stitch stitch = Stitch::exact;
};

/// (Z, A, N) gives (Z, ceil(A / 2), W), and (A, N) gives (ceil(A / 2), W).
POWERTRAIN_API Shape stitch_shape(const Shape& sinograms, const StitchOptions& options);

/// Where the axis lies in the stitched rows of a detector with this many columns.
POWERTRAIN_API double stitched_axis(std::size_t columns, const StitchOptions& options);

/// Joins the two halves of a 360° scan with an off-centre axis into a wider 180° scan. The angles
/// are k * 360° / A, so leave out a last row that repeats the first.
POWERTRAIN_API Array stitch(const Context& context, const Reader& sinograms,
                            const StitchOptions& options);
POWERTRAIN_API void stitch_into(const Context& context, const Reader& sinograms, const Writer& out,
                                const StitchOptions& options);

struct BuildOptions {
    /// Stitches in the same pass, about `axis`.
    bool halftomo = false;
    std::optional<double> axis{};
    Stitch stitch = Stitch::exact;
};

POWERTRAIN_API Shape build_shape(const Shape& radios, const BuildOptions& options = {});

/// Radios (A, Z, N) to sinograms (Z, A, N), bit for bit unless they are stitched.
POWERTRAIN_API Array build(const Context& context, const Reader& radios,
                           const BuildOptions& options = {});
POWERTRAIN_API void build_into(const Context& context, const Reader& radios, const Writer& out,
                               const BuildOptions& options = {});

} // namespace powertrain::sino
