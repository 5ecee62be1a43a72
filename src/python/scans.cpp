#include <powertrain/io/sinogram.hpp>

#include "python/sinogram.hpp"

namespace powertrain::python {

/// A slice, a range, (begin, end) or one index.
template <> struct Converter<io::IndexRange> {
    static io::IndexRange from(nb::handle value) {
        using Bound = std::optional<std::size_t>;
        if (nb::hasattr(value, "__index__") && !nb::hasattr(value, "__len__")) {
            const auto index = from_python<std::size_t>(value);
            return {index, index + 1};
        }
        if (!nb::hasattr(value, "step")) {
            const auto [begin, end] = from_python<std::array<Bound, 2>>(value);
            return {begin.value_or(0), end};
        }
        if (from_python<Bound>(value.attr("step")).value_or(1) != 1) {
            throw InvalidArgument("the step must be 1");
        }
        return from(nb::make_tuple(value.attr("start"), value.attr("stop")));
    }
};

/// (x, y, radius)
template <> struct Converter<sino::Circle> {
    static sino::Circle from(nb::handle value) {
        const auto numbers = from_python<std::array<double, 3>>(value);
        return {numbers[0], numbers[1], numbers[2]};
    }
};

POWERTRAIN_ENUM(io::Overlap, stitch, weight);
POWERTRAIN_ENUM(io::Method, fbp, fourier, sirt, cgls);

POWERTRAIN_OPTIONS(sino::CorrectOptions, darks, minus_log, flat_scale, radio_frames, flat_frames,
                   repair, angles, repairs);
POWERTRAIN_OPTIONS(sino::RepairOptions, repairs);
POWERTRAIN_OPTIONS(sino::AirOptions, first, second, width);
POWERTRAIN_OPTIONS(sino::ZingerOptions, threshold, attenuation);
POWERTRAIN_OPTIONS(sino::BinOptions, size, attenuation);
POWERTRAIN_OPTIONS(sino::FinishOptions, scale, circle, range);
POWERTRAIN_OPTIONS(sino::AxisOptions, full_turn, search, endpoint);

POWERTRAIN_OPTIONS(io::ScanOptions, sinograms, entry, angles, arc, endpoint, flats, darks, air,
                   correct, data, keys, theta, skip, flat_scale, repair, plugins);
POWERTRAIN_OPTIONS(io::ProjectionOptions, zingers, bin, paganin, energy, distance, pixel_size,
                   unsharp);
POWERTRAIN_OPTIONS(io::MethodOptions, method, iterations, nonnegative);
POWERTRAIN_OPTIONS(io::VolumeOptions, dtype, range, per_cm, circle, region);
POWERTRAIN_OPTIONS(io::BuildSinogramsOptions, build, scan, slices, memory, progress, projections,
                   stripes, write);
POWERTRAIN_OPTIONS(io::WeightSinogramsOptions, weight, scan, slices, memory, progress, write);
POWERTRAIN_OPTIONS(io::NormalizeSinogramsOptions, normalize, scan, slices, memory, progress, write);
POWERTRAIN_OPTIONS(io::ProjectSlicesOptions, project, memory, progress, write);
POWERTRAIN_OPTIONS(io::ReconstructOptions, scan, slices, axis, axis_slice, search, stripes,
                   normalize, halftomo, overlap, stitch, filter, size, preview, memory, progress,
                   last_axis, projections, solver, volume, write);
POWERTRAIN_OPTIONS(io::AxisSheetOptions, trials, step);
POWERTRAIN_RECORD(io::ScanInfo, format, dtype, slices, columns, angles, angles_assumed, flats,
                  darks);
POWERTRAIN_RECORD(io::Scan, radios, flats, darks, angles);
POWERTRAIN_RECORD(io::Optics, energy, distance, pixel_size);
POWERTRAIN_RECORD(io::SinogramReport, shape, slabs, stitched_axis, optics);
POWERTRAIN_RECORD(io::ReconstructReport, scan, axis, shape, slabs, last_axis, range, optics);

void bind_scans(nb::module_& module) {
    expose(module, "correct_into", sino::correct_into);
    expose(module, "repair_into", sino::repair_into);
    expose(module, "air_flat", sino::air_flat);
    expose(module, "remove_zingers_into", sino::remove_zingers_into);
    expose(module, "bin_shape", sino::bin_shape);
    expose(module, "bin_into", sino::bin_into);
    expose(module, "attenuation_into", sino::attenuation_into);
    expose(module, "transmission_into", sino::transmission_into);
    expose(module, "finish_into", sino::finish_into);
    expose(module, "halve_into", sino::halve_into);
    expose(module, "find_axis", sino::find_axis);

    expose(module, "describe_scan", io::describe_scan);
    expose(module, "read_scan", io::read_scan);
    expose(module, "read_angles", io::read_angles);
    expose(module, "build_sinograms", io::build_sinograms);
    expose(module, "weight_sinograms", io::weight_sinograms);
    expose(module, "normalize_sinograms", io::normalize_sinograms);
    expose(module, "project_slices", io::project_slices);
    expose(module, "reconstruct_scan", io::reconstruct_scan);
    expose(module, "reconstruct_slices", io::reconstruct_slices);
    expose(module, "plan_reconstruction", io::plan_reconstruction);
    expose(module, "find_scan_axis", io::find_scan_axis);
    expose(module, "write_axis_sheet", io::write_axis_sheet);
}

} // namespace powertrain::python
