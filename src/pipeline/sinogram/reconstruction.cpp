#include "pipeline/sinogram/reconstruction.hpp"

#include <cmath>
#include <numeric>

#include "sinogram/stack.hpp"
#include "sinogram/stitch.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// Whether the last row is much nearer to the first than the middle one is, as after a full turn.
bool ends_as_it_began(const HostView& sinogram) {
    const auto distance_to = [&, first = sinogram.select(0, 0).values<float>()](std::size_t row) {
        const auto other = sinogram.select(0, row).values<float>();
        return std::transform_reduce(first.begin(), first.end(), other.begin(), 0.0, std::plus(),
                                     [](double a, double b) { return (a - b) * (a - b); });
    };
    return distance_to(sinogram.extent(0) - 1) < 0.1 * distance_to(sinogram.extent(0) / 2);
}

} // namespace

Reconstruction::Reconstruction(const Context& context, const std::filesystem::path& input,
                               const ReconstructOptions& options)
    : context_(context), options_(options),
      source_(input, options.scan, {.reconstructs = true, .halftomo = options.halftomo}),
      coverage_(source_.info().angles) {
    sino::require_within(source_.name(), "angles", source_.info().angles.size(), sino::max_extent);
    sino::require_within(source_.name(), "columns", source_.info().columns, sino::max_extent);
    const std::string arc = fixed(coverage_.arc(), 1);
    require(!options.halftomo || coverage_.reaches(360), source_.name(),
            ": half-tomography needs 360 degrees, but its angles cover ", arc);
    source_.warn(context);
    if (!coverage_.reaches(175)) {
        context.warn(concat(source_.name(), ": its angles cover only ", arc,
                            " of the 180 degrees that slices and the search for the axis need"));
    }
    if (options.halftomo && options.overlap == Overlap::stitch) {
        stitched_rows_ = coverage_.even_turn();
        if (stitched_rows_ == 0) {
            context.warn(concat(source_.name(), ": its angles are not one turn in even steps, so "
                                                "the overlap is weighted instead of stitched"));
        }
    }
}

Array Reconstruction::axis_sinogram() const {
    const std::size_t slices = source_.info().slices;
    const std::size_t slice = options_.axis_slice.value_or(slices / 2);
    require(slice < slices, source_.name(), ": has no slice ", slice, ": its last is ", slices - 1);
    const HostArray buffer(DType::u8, {source_.bytes_per_slice()});
    Array sinogram = source_.upload(context_, source_.read({slice, 1}, buffer));
    remove_stripes(sinogram);
    return sinogram;
}

double Reconstruction::find_axis(const Array& sinogram) const {
    const bool full_turn = coverage_.reaches(360);
    const std::vector<std::size_t> rows = coverage_.even_rows(full_turn ? 360 : 180);
    const HostArray as_taken = sinogram.select(0, 0).download();
    if (source_.info().angles_assumed && !full_turn && ends_as_it_began(as_taken)) {
        context_.warn(concat(source_.name(),
                             ": is taken to cover 180 degrees, but its last projection looks "
                             "like its first; if it covers a full turn, say --arc 360"));
    }
    const HostArray in_order(DType::f32, {rows.size(), as_taken.extent(1)});
    for (std::size_t row = 0; row < rows.size(); ++row) {
        copy_into(as_taken.select(0, rows[row]), in_order.select(0, row));
    }
    return sino::find_axis(context_, context_.upload(in_order),
                           {.full_turn = full_turn, .search = options_.search});
}

Reconstruction::Geometry Reconstruction::geometry(double axis) const {
    const ScanInfo& info = source_.info();
    sino::FbpOptions fbp{.axis = axis,
                         .angles = info.angles,
                         .size = options_.size,
                         .filter = options_.filter,
                         .halftomo = options_.halftomo && stitched_rows_ == 0};
    Shape rows{info.angles.size(), info.columns};
    if (stitched_rows_ > 0) {
        rows = sino::stitch_shape({stitched_rows_, info.columns}, {axis, options_.stitch});
        fbp.axis = sino::stitched_axis(info.columns, {axis, options_.stitch});
        fbp.angles.resize(rows[0]);
    }
    const std::size_t size = sino::fbp_shape(rows, fbp)[0];
    fbp.size = size;
    return {axis, fbp, size};
}

Reconstruction::Geometry Reconstruction::chosen_geometry() const {
    const double axis = options_.axis ? *options_.axis : find_axis(axis_sinogram());
    Geometry chosen = geometry(axis);
    const std::size_t columns = source_.info().columns;
    const auto last = static_cast<double>(columns - 1);
    if (stitched_rows_ > 0) {
        sino::warn_about_stitch(context_, {stitched_rows_, columns}, {axis, options_.stitch});
    } else if (axis < 0 || axis > last) {
        context_.warn(concat(source_.name(), ": the axis ", axis,
                             " is off the detector, whose columns run from 0 to ", last));
    } else if (!options_.halftomo && coverage_.reaches(360) && std::abs(axis / last - 0.5) > 0.15) {
        context_.warn(concat(source_.name(), ": the axis is far from the middle of a 360 degree "
                                             "scan; --halftomo gives the whole field of view"));
    }
    return chosen;
}

std::size_t Reconstruction::scratch_per_slice() const {
    // In sinograms: the filtered rows, the stitched or widened ones, the sort's keys and origins.
    const std::size_t filtered = options_.halftomo ? 2 : 1;
    return (filtered + (options_.stripes ? 2 : 0)) * source_.sinograms_shape(1).size() *
           sizeof(float);
}

void Reconstruction::remove_stripes(const Array& sinograms) const {
    if (options_.stripes) {
        sino::remove_stripes_into(context_, sinograms, sinograms, *options_.stripes);
    }
}

void Reconstruction::normalize(const Array& sinograms) const {
    if (options_.normalize) {
        sino::normalize_into(context_, sinograms, sinograms, *options_.normalize);
    }
}

void Reconstruction::back_project(const Array& sinograms, const Geometry& geometry,
                                  const Array& out) const {
    if (stitched_rows_ == 0) {
        sino::fbp_into(context_, sinograms, out, geometry.fbp);
        return;
    }
    const sino::StitchOptions stitch{geometry.axis, options_.stitch};
    const Array turn = sinograms.slice(1, 0, stitched_rows_);
    const Array stitched = context_.empty(DType::f32, sino::stitch_shape(turn.shape(), stitch));
    sino::stitch_quietly(context_, turn, stitched, stitch);
    sino::fbp_into(context_, stitched, out, geometry.fbp);
}

} // namespace powertrain::io
