#pragma once

#include <cstddef>
#include <vector>

#include <powertrain/sinogram.hpp>

// The steps before sinograms and after slices, as plain loops in double precision.
namespace powertrain::reference {

/// One detector row: each of the three is (frames, N), of any type, and the result attenuation.
/// It repairs, and heeds the options' scale, frame numbers and angles.
HostArray sino_repair(const HostView& radios, const HostView& flats, const HostView& darks,
                      const sino::CorrectOptions& options = {});

/// The rest take contiguous f32 of three axes.
HostArray sino_fill_gaps(const HostView& rows);
HostArray sino_remove_zingers(const HostView& radios, double threshold);
HostArray sino_bin(const HostView& radios, std::size_t size);
HostArray sino_finish(const HostView& slices, DType dtype, const sino::FinishOptions& options);
HostArray sino_halve(const HostView& slices);

} // namespace powertrain::reference
