#pragma once

#include <cstddef>
#include <vector>

#include <powertrain/context.hpp>

// How badly each trial axis c fits, for stacks of one sinogram. Trials are named by s = 2c.
namespace powertrain::sino {

/// A Gaussian blur, cut at four sigma, with mirrored borders. The result's rows are padded, as the
/// two functions below need them.
Array blurred(const Context& context, const Array& sinogram, double sigma_angles,
              double sigma_columns);

/// For 180°: the mean modulus, outside the double wedge that a true sinogram fills, of the DFT of
/// the sinogram on top of its mirror image. s runs from `first` to `last` in steps of 1 / `steps`,
/// which is 1 or 2.
std::vector<double> seam_scores(const Context& context, const Array& sinogram, int first, int last,
                                int steps);

/// For rows (R, N) of f32, the sums of first[x] * second[s - x]: (R, 2N - 1).
HostArray mirror_products(const Context& context, const HostView& first, const HostView& second);

/// For 360°: 1 minus the correlation of the first half with the mirror image of the second, for s
/// from 0 to 2N - 2; 2 where either is constant. It overwrites `first_half`.
std::vector<double> overlap_scores(const Context& context, const Array& first_half,
                                   const Array& second_half);

} // namespace powertrain::sino
