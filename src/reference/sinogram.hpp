#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <powertrain/sinogram.hpp>

// The tomography steps as plain loops in double precision. Arrays are contiguous f32; a stack is
// (Z, A, N), and a single sinogram (A, N).
namespace powertrain::reference {

HostArray sino_stitch(const HostView& stack, double axis, sino::Stitch mode);
HostArray sino_weight(const HostView& stack, double axis, sino::Fade fade);
HostArray sino_chebyshev(const HostView& stack);
/// `array` has N or A x N elements.
HostArray sino_combine(const HostView& stack, const HostView& array, sino::Normalization kind);
/// Each is (frames, Z, N), of any type.
HostArray sino_correct(const HostView& radios, const HostView& flats, const HostView& darks);
HostArray sino_remove_stripes(const HostView& stack, std::size_t size,
                              const sino::StripeOptions& options = {});
/// On projections (A, Z, N). `length` is L in pixels.
HostArray sino_paganin(const HostView& frames, double length);
HostArray sino_unsharp(const HostView& frames, const sino::UnsharpOptions& options);

HostArray sino_filter(const HostView& stack, sino::Filter filter);

struct SliceGeometry {
    double axis;
    std::vector<double> angles;
    std::size_t size;
    double period = 180;
};

/// (Z, rows, size): the given rows of each slice, or all of them.
HostArray sino_back_project(const HostView& stack, const SliceGeometry& geometry,
                            std::span<const std::size_t> rows = {});
/// The sum that `fourier` approximates, for one slice and the pixels with these indices.
std::vector<double> sino_fourier(const HostView& stack, const SliceGeometry& geometry,
                                 sino::Filter filter, std::span<const std::size_t> pixels);

HostArray sino_project(const HostView& slices, const SliceGeometry& geometry, std::size_t columns);
HostArray sino_sirt(const HostView& stack, const SliceGeometry& geometry, std::size_t iterations,
                    bool nonnegative);
HostArray sino_cgls(const HostView& stack, const SliceGeometry& geometry, std::size_t iterations);

HostArray sino_blur(const HostView& sinogram, double sigma_angles, double sigma_columns);
/// What the searches for the axis of a 180° and a 360° scan minimise.
double sino_seam_score(const HostView& sinogram, double axis);
double sino_overlap_score(const HostView& first_half, const HostView& second_half, int twice_axis);

/// In pixels from the axis, x to the right and y down.
struct Disc {
    double x;
    double y;
    double radius;
    double density = 1;
};

/// k * arc / count
std::vector<double> even_angles(std::size_t count, double arc);

/// A sample with inclusions and holes, of this radius and a density near `density`.
std::vector<Disc> disc_phantom(double radius, double density = 1);

/// The exact line integrals through the discs.
HostArray project_discs(std::span<const Disc> discs, std::span<const double> angles,
                        std::size_t columns, double axis);

} // namespace powertrain::reference
