#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <powertrain/context.hpp>

namespace powertrain::sino {

/// From the sharpest to the smoothest.
enum class Filter { ramp, shepp_logan, hann };

struct FilterOptions {
    Filter filter = Filter::ramp;
};

/// Applies the ramp filter to each row of (A, N) or (Z, A, N), padded with its edge values.
/// `out` may be `sinograms`.
POWERTRAIN_API Array filter(const Context& context, const Reader& sinograms,
                            const FilterOptions& options = {});
POWERTRAIN_API void filter_into(const Context& context, const Reader& sinograms, const Writer& out,
                                const FilterOptions& options = {});

/// The columns [left, right) and the rows [top, bottom) of a slice.
struct Region {
    std::size_t left = 0;
    std::size_t right = 0;
    std::size_t top = 0;
    std::size_t bottom = 0;
};

struct BackProjectOptions {
    /// The default is the middle of the detector.
    std::optional<double> axis{};
    /// One for each row, in any order and spacing. Empty stands for k * 180° / A.
    std::vector<double> angles{};
    /// Pixels along a side of a slice. The default is N.
    std::optional<std::size_t> size{};
    /// The result holds only these pixels of each slice.
    std::optional<Region> region{};
};

POWERTRAIN_API Shape back_project_shape(const Shape& sinograms,
                                        const BackProjectOptions& options = {});

/// Filtered sinograms (Z, A, N) to slices (Z, size, size), or (A, N) to (size, size). The pixel X
/// to the right of a slice's centre and Y below it takes column axis + X cos(angle) - Y sin(angle).
POWERTRAIN_API Array back_project(const Context& context, const Reader& sinograms,
                                  const BackProjectOptions& options = {});
POWERTRAIN_API void back_project_into(const Context& context, const Reader& sinograms,
                                      const Writer& out, const BackProjectOptions& options = {});

struct FbpOptions {
    /// As in BackProjectOptions.
    std::optional<double> axis{};
    std::vector<double> angles{};
    std::optional<std::size_t> size{};
    Filter filter = Filter::ramp;
    /// The rows cover 360° about an off-centre axis, and are neither stitched nor weighted. The
    /// overlap is faded with Fade::smooth; the defaults become k * 360° / A and the stitched width.
    bool halftomo = false;
    std::optional<Region> region{};
};

POWERTRAIN_API Shape fbp_shape(const Shape& sinograms, const FbpOptions& options = {});

/// Filtered back-projection: `filter`, then `back_project`, without the array between them.
/// The slices hold attenuation per pixel. No slice depends on the others in the stack.
POWERTRAIN_API Array fbp(const Context& context, const Reader& sinograms,
                         const FbpOptions& options = {});
POWERTRAIN_API void fbp_into(const Context& context, const Reader& sinograms, const Writer& out,
                             const FbpOptions& options = {});

/// The slices of `fbp` by way of their spectra, in time that grows with N² log N, not A N². Each
/// row is interpolated within its band, which changes the finest detail; the sum is then right to
/// 1e-3 in the L2 norm. Pixels that leave the detector under some angle see its edge values, not 0.
POWERTRAIN_API Array fourier(const Context& context, const Reader& sinograms,
                             const FbpOptions& options = {});
POWERTRAIN_API void fourier_into(const Context& context, const Reader& sinograms, const Writer& out,
                                 const FbpOptions& options = {});

} // namespace powertrain::sino
