#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <powertrain/sinogram/fbp.hpp>

// The projector W of Joseph (1982), and the methods that solve W v = p with it. A pixel that falls
// on u gives column x the weight max(0, 1 - |u - x| / m) / m, with m = max(|cos|, |sin|).
namespace powertrain::sino {

struct ProjectOptions {
    /// That many angles k * 180° / count. Either this or `angles` is required.
    std::optional<std::size_t> count{};
    std::vector<double> angles{};
    /// The default is the middle of the detector.
    std::optional<double> axis{};
    /// Of the detector. The default is the side of a slice.
    std::optional<std::size_t> columns{};
};

POWERTRAIN_API Shape project_shape(const Shape& slices, const ProjectOptions& options);

/// Slices (Z, n, n) to sinograms (Z, A, N), or (n, n) to (A, N), in the geometry of `back_project`.
POWERTRAIN_API Array project(const Context& context, const Reader& slices,
                             const ProjectOptions& options);
POWERTRAIN_API void project_into(const Context& context, const Reader& slices, const Writer& out,
                                 const ProjectOptions& options);

struct IterativeOptions {
    /// As in FbpOptions. All of a slice is solved for, and then cropped to `region`.
    std::optional<double> axis{};
    std::vector<double> angles{};
    std::optional<std::size_t> size{};
    bool halftomo = false;
    std::optional<Region> region{};
    /// From 1 to 100,000. The default is 100 for `sirt` and 10 for `cgls`.
    std::optional<std::size_t> iterations{};
    /// Clips at 0 after each step. For `sirt` only.
    bool nonnegative = false;
};

POWERTRAIN_API Shape iterative_shape(const Shape& sinograms, const IterativeOptions& options = {});

/// The simultaneous iterative reconstruction technique, from 0. It suits few or noisy projections.
/// Each step costs a projection and a back-projection. No slice depends on the others.
POWERTRAIN_API Array sirt(const Context& context, const Reader& sinograms,
                          const IterativeOptions& options = {});
POWERTRAIN_API void sirt_into(const Context& context, const Reader& sinograms, const Writer& out,
                              const IterativeOptions& options = {});

/// Conjugate gradients on the least squares, from 0. It needs far fewer steps than `sirt`, and soon
/// begins to fit the noise.
POWERTRAIN_API Array cgls(const Context& context, const Reader& sinograms,
                          const IterativeOptions& options = {});
POWERTRAIN_API void cgls_into(const Context& context, const Reader& sinograms, const Writer& out,
                              const IterativeOptions& options = {});

} // namespace powertrain::sino
