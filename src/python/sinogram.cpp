#include <powertrain/io/sinogram.hpp>

#include "python/binding.hpp"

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

POWERTRAIN_ENUM(sino::Stitch, exact, nabu);
POWERTRAIN_ENUM(sino::Fade, nabu, smooth);
POWERTRAIN_ENUM(sino::Normalization, chebyshev, subtraction, division);
POWERTRAIN_ENUM(sino::Filter, ramp, shepp_logan, hann);
POWERTRAIN_ENUM(io::Overlap, stitch, weight);

POWERTRAIN_OPTIONS(sino::CorrectOptions, darks, minus_log);
POWERTRAIN_OPTIONS(sino::BuildOptions, halftomo, axis, stitch);
POWERTRAIN_OPTIONS(sino::StitchOptions, axis, stitch);
POWERTRAIN_OPTIONS(sino::WeightOptions, axis, fade);
POWERTRAIN_OPTIONS(sino::NormalizeOptions, kind, array);
POWERTRAIN_OPTIONS(sino::StripeOptions, size);
POWERTRAIN_OPTIONS(sino::AxisOptions, full_turn, search);
POWERTRAIN_OPTIONS(sino::FilterOptions, filter);
POWERTRAIN_OPTIONS(sino::BackProjectOptions, axis, angles, size);
POWERTRAIN_OPTIONS(sino::FbpOptions, axis, angles, size, filter, halftomo);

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

void bind_sinogram(nb::module_& module) {
    expose(module, "correct", sino::correct);
    expose(module, "correct_into", sino::correct_into);
    expose(module, "build_shape", sino::build_shape);
    expose(module, "build", sino::build);
    expose(module, "build_into", sino::build_into);
    expose(module, "stitch_shape", sino::stitch_shape);
    expose(module, "stitched_axis", sino::stitched_axis);
    expose(module, "stitch", sino::stitch);
    expose(module, "stitch_into", sino::stitch_into);
    expose(module, "weight", sino::weight);
    expose(module, "weight_into", sino::weight_into);
    expose(module, "normalize", sino::normalize);
    expose(module, "normalize_into", sino::normalize_into);
    expose(module, "remove_stripes", sino::remove_stripes);
    expose(module, "remove_stripes_into", sino::remove_stripes_into);
    expose(module, "find_axis", sino::find_axis);
    expose(module, "filter", sino::filter);
    expose(module, "filter_into", sino::filter_into);
    expose(module, "back_project_shape", sino::back_project_shape);
    expose(module, "back_project", sino::back_project);
    expose(module, "back_project_into", sino::back_project_into);
    expose(module, "fbp_shape", sino::fbp_shape);
    expose(module, "fbp", sino::fbp);
    expose(module, "fbp_into", sino::fbp_into);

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
