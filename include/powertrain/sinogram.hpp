#pragma once

// Parallel-beam tomography, from raw counts to slices. A step reads and writes device arrays, host
// memory or functions, which may hold more than the device does.
//
// With A angles, Z detector rows and N detector columns, radios (projections) are (A, Z, N), a
// stack of sinograms is (Z, A, N) and one sinogram is (A, N). Arrays are f32 unless stated, and
// may be any view. Angles are in degrees. The centre of column x is at x, so the middle of the
// detector is (N - 1) / 2; an `axis` is the position of the rotation axis on that scale.

#include <powertrain/sinogram/axis.hpp>
#include <powertrain/sinogram/build.hpp>
#include <powertrain/sinogram/correct.hpp>
#include <powertrain/sinogram/fbp.hpp>
#include <powertrain/sinogram/iterative.hpp>
#include <powertrain/sinogram/normalize.hpp>
#include <powertrain/sinogram/paganin.hpp>
#include <powertrain/sinogram/radios.hpp>
#include <powertrain/sinogram/slices.hpp>
#include <powertrain/sinogram/stripes.hpp>
#include <powertrain/sinogram/weight.hpp>
