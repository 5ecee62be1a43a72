#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include <powertrain/io/scan.hpp>
#include <powertrain/progress.hpp>
#include <powertrain/sinogram.hpp>

// Whole jobs on scans of any size, a slab of slices at a time. No result depends on the slab size.
// An output is .npy, HDF5 (.h5, .hdf5), a TIFF with a page for each slice, or, without an
// extension, a folder of TIFFs. It appears whole or not at all.
//
// `memory` bounds the slabs on the host and the device together, in bytes; 0 takes the default.
namespace powertrain::io {

struct BuildSinogramsOptions {
    sino::BuildOptions build{};
    ScanOptions scan{};
    IndexRange slices{};
    std::size_t memory = 0;
    Progress progress{};
};

struct WeightSinogramsOptions {
    sino::WeightOptions weight{};
    ScanOptions scan{};
    IndexRange slices{};
    std::size_t memory = 0;
    Progress progress{};
};

struct NormalizeSinogramsOptions {
    sino::NormalizeOptions normalize{};
    ScanOptions scan{};
    IndexRange slices{};
    std::size_t memory = 0;
    Progress progress{};
};

struct SinogramReport {
    /// Of what was written.
    Shape shape{};
    std::size_t slabs = 0;
    /// Where the axis lies in stitched rows.
    std::optional<double> stitched_axis{};
};

/// sino::build on a file. To stitch, it drops a last projection that repeats the first.
POWERTRAIN_API SinogramReport build_sinograms(const Context& context,
                                              const std::filesystem::path& input,
                                              const std::filesystem::path& output,
                                              const BuildSinogramsOptions& options = {});

/// sino::weight and sino::normalize on a file. Here a .npy or TIFF array holds sinograms.
POWERTRAIN_API SinogramReport weight_sinograms(const Context& context,
                                               const std::filesystem::path& input,
                                               const std::filesystem::path& output,
                                               const WeightSinogramsOptions& options);
POWERTRAIN_API SinogramReport normalize_sinograms(const Context& context,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output,
                                                  const NormalizeSinogramsOptions& options = {});

/// How half-tomography treats the columns that both halves of the scan see.
enum class Overlap {
    /// Joins the halves before back-projecting. Uneven angles fall back on `weight`.
    stitch,
    /// Fades them, and back-projects all 360°.
    weight
};

struct ReconstructOptions {
    ScanOptions scan{};
    IndexRange slices{};

    /// Left out, it is found in the slice `axis_slice`, or else in the middle one of the whole
    /// scan.
    std::optional<double> axis{};
    std::optional<std::size_t> axis_slice{};
    /// As in sino::AxisOptions.
    double search = 50;

    /// Each is off unless given.
    std::optional<sino::StripeOptions> stripes{};
    std::optional<sino::NormalizeOptions> normalize{};

    /// A 360° scan with an off-centre axis.
    bool halftomo = false;
    Overlap overlap = Overlap::stitch;
    sino::Stitch stitch = sino::Stitch::exact;

    sino::Filter filter = sino::Filter::ramp;
    /// Pixels along a side of a slice. The default is the width of the (stitched) detector.
    std::optional<std::size_t> size{};
    /// A PNG of the middle one of `slices`.
    std::filesystem::path preview{};

    std::size_t memory = 0;
    Progress progress{};
};

struct ReconstructReport {
    ScanInfo scan{};
    double axis = 0;
    /// (slices, size, size)
    Shape shape{};
    std::size_t slabs = 0;
};

/// From a raw scan to slices in a file.
POWERTRAIN_API ReconstructReport reconstruct_scan(const Context& context,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output,
                                                  const ReconstructOptions& options = {});

/// The same into host memory, f32 (slices, size, size). To share a scan among tasks, call
/// plan_reconstruction once and give each task its axis and some `slices`.
POWERTRAIN_API HostArray reconstruct_slices(const Context& context,
                                            const std::filesystem::path& input,
                                            const ReconstructOptions& options = {});

/// What reconstruct_scan would report, but for the count of slabs, without making a slice.
POWERTRAIN_API ReconstructReport plan_reconstruction(const Context& context,
                                                     const std::filesystem::path& input,
                                                     const ReconstructOptions& options = {});

/// The axis that reconstruct_scan finds when it is given none.
POWERTRAIN_API double find_scan_axis(const Context& context, const std::filesystem::path& input,
                                     const ReconstructOptions& options = {});

struct AxisSheetOptions {
    /// From 1 to 64.
    std::size_t trials = 9;
    /// Columns between one trial and the next.
    double step = 2;
};

/// Writes a PNG of one slice (`axis_slice`) under labelled trial axes, for choosing by eye. They
/// lie around the given or found axis, which is returned. Without a `size`, tiles are cut to 1024.
POWERTRAIN_API double write_axis_sheet(const Context& context, const std::filesystem::path& input,
                                       const std::filesystem::path& png,
                                       const ReconstructOptions& options = {},
                                       const AxisSheetOptions& sheet = {});

} // namespace powertrain::io
