#include <powertrain/sinogram/fbp.hpp>

#include <algorithm>
#include <cmath>

#include <powertrain/sinogram/weight.hpp>

#include "sinogram/back_project.hpp"
#include "sinogram/overlap.hpp"
#include "sinogram/stack.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

/// `Options` is either of the two kinds, which begin alike.
template <class Options>
Projection checked_projection(std::string_view step, const Shape& sinograms,
                              const Options& options) {
    const auto [slices, angles, columns] = sinogram_extents(step, sinograms);
    require(columns >= 2, step, ": needs at least 2 columns, got ", columns);
    require_within(step, "columns", columns, max_extent);
    require_within(step, "angles", angles, max_extent);
    require(options.angles.empty() || options.angles.size() == angles, step, ": there are ",
            options.angles.size(), " angles for ", angles, " rows");
    const double middle = static_cast<double>(columns - 1) / 2;
    return {options.angles, angles, 180, columns,
            required_axis(step, options.axis.value_or(middle))};
}

Shape slices_shape(std::string_view step, const Shape& sinograms, std::size_t size) {
    require(size > 0, step, ": the size of a slice must be at least 1");
    require_within(step, "pixels along a side", size, max_extent);
    return sinograms.rank() == 3 ? Shape{sinograms[0], size, size} : Shape{size, size};
}

/// The detector of a half-tomography scan, extended to the mirror image of its further edge.
Projection widened(const Projection& detector) {
    const Overlap overlap(detector.columns, detector.axis);
    Projection wide = detector;
    wide.period = 360;
    wide.columns = static_cast<std::size_t>(std::ceil(2 * overlap.reach)) + 1;
    wide.axis += overlap.left ? static_cast<double>(wide.columns - detector.columns) : 0;
    return wide;
}

/// The rows that are back-projected, in scratch memory.
Array filtered_rows(const Context& context, const Array& in, const Projection& detector,
                    const FbpOptions& options) {
    if (!options.halftomo) {
        return filter(context, in, {options.filter});
    }
    Array wide = context.zeros(DType::f32, {in.extent(0), in.extent(1), widened(detector).columns});
    const bool left = Overlap(detector.columns, detector.axis).left;
    const std::size_t first = left ? wide.extent(2) - detector.columns : 0;
    weight_into(context, in, wide.slice(2, first, first + detector.columns),
                {.axis = detector.axis, .fade = Fade::smooth});
    filter_into(context, wide, wide, {options.filter});
    return wide;
}

} // namespace

Shape back_project_shape(const Shape& sinograms, const BackProjectOptions& options) {
    const Projection projection = checked_projection("sino back_project", sinograms, options);
    return slices_shape("sino back_project", sinograms, options.size.value_or(projection.columns));
}

Array back_project(const Context& context, const Array& sinograms,
                   const BackProjectOptions& options) {
    Array out = context.empty(DType::f32, back_project_shape(sinograms.shape(), options));
    back_project_into(context, sinograms, out, options);
    return out;
}

void back_project_into(const Context& context, const Array& sinograms, const Array& out,
                       const BackProjectOptions& options) {
    require_output("sino back_project", sinograms, out,
                   back_project_shape(sinograms.shape(), options), InPlace::refused);
    require_f32("sino back_project", "the input", sinograms);
    const Projection projection =
        checked_projection("sino back_project", sinograms.shape(), options);
    const Array in = input_stack(context, sinograms);
    write_stack(context, out,
                [&](const Array& target) { back_project_stack(context, projection, in, target); });
}

Shape fbp_shape(const Shape& sinograms, const FbpOptions& options) {
    const Projection detector = checked_projection("sino fbp", sinograms, options);
    std::size_t size = detector.columns;
    if (options.halftomo) {
        const Overlap overlap(detector.columns, required_axis("sino fbp", options.axis));
        require(overlap.margin >= 0.5, "sino fbp: the axis ", detector.axis,
                " leaves the two halves of the scan no overlap");
        size = static_cast<std::size_t>(2 * overlap.reach) + 1;
    }
    return slices_shape("sino fbp", sinograms, options.size.value_or(size));
}

Array fbp(const Context& context, const Array& sinograms, const FbpOptions& options) {
    Array out = context.empty(DType::f32, fbp_shape(sinograms.shape(), options));
    fbp_into(context, sinograms, out, options);
    return out;
}

void fbp_into(const Context& context, const Array& sinograms, const Array& out,
              const FbpOptions& options) {
    require_output("sino fbp", sinograms, out, fbp_shape(sinograms.shape(), options),
                   InPlace::refused);
    require_f32("sino fbp", "the input", sinograms);
    const Projection detector = checked_projection("sino fbp", sinograms.shape(), options);
    const Array in = input_stack(context, sinograms);
    const Projection projection = options.halftomo ? widened(detector) : detector;
    write_stack(context, out, [&](const Array& target) {
        const std::size_t batch = slices_per_batch(context, projection, target.extent(1));
        for (std::size_t begin = 0; begin < in.extent(0); begin += batch) {
            const std::size_t end = std::min(begin + batch, in.extent(0));
            back_project_stack(context, projection,
                               filtered_rows(context, in.slice(0, begin, end), detector, options),
                               target.slice(0, begin, end));
        }
    });
}

} // namespace powertrain::sino
