#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>

#include <powertrain/io/scan.hpp>
#include <powertrain/io/write_options.hpp>
#include <powertrain/progress.hpp>
#include <powertrain/sinogram.hpp>

// Whole jobs on scans of any size, a slab of slices at a time. No result depends on the slab size,
// but for phase retrieval's last digits. An output is .npy, HDF5 (.h5, .hdf5), a TIFF with a page
// for each slice, OME-Zarr (.zarr) or, without an extension, a folder of TIFFs. It appears whole or
// not at all.
//
// `memory` bounds the slabs on the host and the device together, in bytes; 0 takes the default.
namespace powertrain::io {

/// The steps on projections between the correction and the logarithm, in their order.
struct ProjectionOptions {
    /// The threshold of sino::remove_zingers.
    std::optional<double> zingers{};
    /// Averages this many pixels each way. Axes and ranges of slices still count unbinned ones.
    std::size_t bin = 1;
    /// The δ / β of sino::paganin, which needs the next three. An NXtomo file may state them.
    std::optional<double> paganin{};
    /// In keV, metres and micrometres. The last is also stored with slices.
    std::optional<double> energy{};
    std::optional<double> distance{};
    std::optional<double> pixel_size{};
    /// The amount and the sigma of sino::unsharp.
    std::optional<std::array<double, 2>> unsharp{};
};

/// What phase retrieval used, in the units of ProjectionOptions.
struct Optics {
    double energy = 0;
    double distance = 0;
    double pixel_size = 0;
};

struct BuildSinogramsOptions {
    sino::BuildOptions build{};
    ScanOptions scan{};
    IndexRange slices{};
    std::size_t memory = 0;
    Progress progress{};
    ProjectionOptions projections{};
    std::optional<sino::StripeOptions> stripes{};
    WriteOptions write{};
};

struct WeightSinogramsOptions {
    sino::WeightOptions weight{};
    ScanOptions scan{};
    IndexRange slices{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct NormalizeSinogramsOptions {
    sino::NormalizeOptions normalize{};
    ScanOptions scan{};
    IndexRange slices{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct ProjectSlicesOptions {
    sino::ProjectOptions project{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct SinogramReport {
    /// Of what was written.
    Shape shape{};
    std::size_t slabs = 0;
    /// Where the axis lies in stitched rows.
    std::optional<double> stitched_axis{};
    std::optional<Optics> optics{};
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

/// sino::project on a file of slices.
POWERTRAIN_API SinogramReport project_slices(const Context& context,
                                             const std::filesystem::path& input,
                                             const std::filesystem::path& output,
                                             const ProjectSlicesOptions& options);

/// How half-tomography treats the columns that both halves of the scan see.
enum class Overlap {
    /// Joins the halves before back-projecting. Uneven angles fall back on `weight`.
    stitch,
    /// Fades them, and back-projects all 360°.
    weight
};

/// Each is the function of that name in `sino`.
enum class Method { fbp, fourier, sirt, cgls };

struct MethodOptions {
    Method method = Method::fbp;
    /// As in sino::IterativeOptions.
    std::optional<std::size_t> iterations{};
    bool nonnegative = false;
};

/// What is kept of the slices, and in what form.
struct VolumeOptions {
    /// f32, u8 or u16.
    DType dtype = DType::f32;
    /// The values that become 0 and the highest integer. The default is the percentiles 0.1 and
    /// 99.9 of nine slices from all over the scan.
    std::optional<std::array<double, 2>> range{};
    /// Attenuation per centimetre, not per pixel. It needs the pixel size.
    bool per_cm = false;
    /// Zeroes the pixels that some projections miss.
    bool circle = false;
    std::optional<sino::Region> region{};
};

struct ReconstructOptions {
    ScanOptions scan{};
    IndexRange slices{};

    /// Left out, it is found in the slice `axis_slice`, or else in nine from all over the scan.
    std::optional<double> axis{};
    std::optional<std::size_t> axis_slice{};
    /// As in sino::AxisOptions.
    double search = sino::AxisOptions{}.search;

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

    /// With it, `axis` is at the detector's first row, this at its last, and the rest in between.
    std::optional<double> last_axis{};
    ProjectionOptions projections{};
    MethodOptions solver{};
    VolumeOptions volume{};
    WriteOptions write{};
};

struct ReconstructReport {
    ScanInfo scan{};
    double axis = 0;
    /// (slices, size, size), or those of the region.
    Shape shape{};
    std::size_t slabs = 0;
    /// As in the options, if the axis is given or found to be tilted.
    std::optional<double> last_axis{};
    /// Of integer slices.
    std::optional<std::array<double, 2>> range{};
    std::optional<Optics> optics{};
};

/// From a raw scan to slices in a file.
POWERTRAIN_API ReconstructReport reconstruct_scan(const Context& context,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output,
                                                  const ReconstructOptions& options = {});

/// The same into host memory. To share a scan among tasks, call plan_reconstruction once and give
/// each task its axes, its range and some `slices`.
POWERTRAIN_API HostArray reconstruct_slices(const Context& context,
                                            const std::filesystem::path& input,
                                            const ReconstructOptions& options = {});

/// What reconstruct_scan would report, but for the count of slabs, without making a slice.
POWERTRAIN_API ReconstructReport plan_reconstruction(const Context& context,
                                                     const std::filesystem::path& input,
                                                     const ReconstructOptions& options = {});

/// The axis that reconstruct_scan finds when it is given none, at the detector's middle row.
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
