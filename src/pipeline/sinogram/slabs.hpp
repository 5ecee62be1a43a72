#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>

#include <powertrain/progress.hpp>

#include "pipeline/sinogram/scan_source.hpp"

namespace powertrain::io {

/// Work that turns each sinogram into one f32 slice of the result, without looking at the others.
struct SlabJob {
    Slab slices{};
    /// (rows, columns)
    Shape slice_shape{};
    /// The most bytes on the device that `compute` takes for each slice.
    std::size_t scratch_per_slice = 0;
    /// It may overwrite the sinograms.
    std::function<void(const Array& sinograms, const Array& out)> compute{};
    /// Receives the slabs in order, on another thread.
    std::function<void(const Slab& slab, const HostView& out)> store{};
    /// Scratch files go beside this path.
    std::filesystem::path scratch_near{};
};

/// Reads, computes and stores at once, within `memory`. Returns how many slabs it took.
/// `progress` counts slices, twice over if compressed frames have to be unpacked first.
std::size_t stream_slabs(const Context& context, ScanSource source, const SlabJob& job,
                         std::size_t memory, const Progress& progress);

/// Throws if writing `output` would destroy a scan with more in it than the job keeps.
void refuse_to_replace_scan(const std::filesystem::path& input,
                            const std::filesystem::path& output);

} // namespace powertrain::io
