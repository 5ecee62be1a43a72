#include <powertrain/io/sinogram.hpp>

#include "python/sinogram.hpp"

namespace powertrain::python {

/// A slice, a range or (begin, end).
template <> struct Converter<io::IndexRange> {
    static io::IndexRange from(nb::handle value) {
        using Bound = std::optional<std::size_t>;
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

POWERTRAIN_ENUM(io::Overlap, stitch, weight);

POWERTRAIN_OPTIONS(sino::CorrectOptions, darks, minus_log);
POWERTRAIN_OPTIONS(sino::AxisOptions, full_turn, search);

POWERTRAIN_OPTIONS(io::ScanOptions, sinograms, entry, angles, arc, endpoint, flats, darks, air,
                   correct);
POWERTRAIN_OPTIONS(io::BuildSinogramsOptions, build, scan, slices, memory, progress);
POWERTRAIN_OPTIONS(io::WeightSinogramsOptions, weight, scan, slices, memory, progress);
POWERTRAIN_OPTIONS(io::NormalizeSinogramsOptions, normalize, scan, slices, memory, progress);
POWERTRAIN_OPTIONS(io::ReconstructOptions, scan, slices, axis, axis_slice, search, stripes,
                   normalize, halftomo, overlap, stitch, filter, size, preview, memory, progress);
POWERTRAIN_OPTIONS(io::AxisSheetOptions, trials, step);
POWERTRAIN_RECORD(io::ScanInfo, format, dtype, slices, columns, angles, angles_assumed, flats,
                  darks);
POWERTRAIN_RECORD(io::Scan, radios, flats, darks, angles);
POWERTRAIN_RECORD(io::SinogramReport, shape, slabs, stitched_axis);
POWERTRAIN_RECORD(io::ReconstructReport, scan, axis, shape, slabs);

void bind_scans(nb::module_& module) {
    expose(module, "correct", sino::correct);
    expose(module, "correct_into", sino::correct_into);
    expose(module, "find_axis", sino::find_axis);

    expose(module, "describe_scan", io::describe_scan);
    expose(module, "read_scan", io::read_scan);
    expose(module, "read_angles", io::read_angles);
    expose(module, "build_sinograms", io::build_sinograms);
    expose(module, "weight_sinograms", io::weight_sinograms);
    expose(module, "normalize_sinograms", io::normalize_sinograms);
    expose(module, "reconstruct_scan", io::reconstruct_scan);
    expose(module, "reconstruct_slices", io::reconstruct_slices);
    expose(module, "plan_reconstruction", io::plan_reconstruction);
    expose(module, "find_scan_axis", io::find_scan_axis);
    expose(module, "write_axis_sheet", io::write_axis_sheet);
}

} // namespace powertrain::python
