#include "sinogram/geometry.hpp"

#include <cmath>

#include <powertrain/sinogram/weight.hpp>

#include "sinogram/overlap.hpp"
#include "sinogram/stack.hpp"
#include "support/require.hpp"

namespace powertrain::sino {

double Projection::angle(std::size_t index) const {
    if (angles.empty()) {
        return period * static_cast<double>(index) / static_cast<double>(count);
    }
    require(std::isfinite(angles[index]), "sino: angle ", index, " is ", angles[index]);
    return angles[index];
}

std::vector<double> Projection::listed() const {
    std::vector<double> all(count);
    for (std::size_t index = 0; index < count; ++index) {
        all[index] = angle(index);
    }
    return all;
}

Shape Geometry::slices_shape(const Shape& sinograms) const {
    return sinograms.rank() == 3 ? Shape{sinograms[0], frame.height(), frame.width()}
                                 : Shape{frame.height(), frame.width()};
}

Projection Geometry::widened() const {
    Projection wide = detector;
    if (halftomo) {
        const Overlap overlap(detector.columns, detector.axis);
        wide.columns = static_cast<std::size_t>(std::ceil(2 * overlap.reach)) + 1;
        wide.axis += overlap.left ? static_cast<double>(wide.columns - detector.columns) : 0;
    }
    return wide;
}

Geometry checked_geometry(std::string_view step, const Shape& sinograms,
                          const GeometryRequest& request) {
    const auto [slices, angles, columns] = sinogram_extents(step, sinograms);
    require(columns >= 2, step, ": needs at least 2 columns, got ", columns);
    require_within(step, "columns", columns, max_extent);
    require_within(step, "angles", angles, max_extent);
    require(request.angles.empty() || request.angles.size() == angles, step, ": there are ",
            request.angles.size(), " angles for ", angles, " rows");
    const double axis = required_axis(
        step, request.halftomo ? request.axis
                               : request.axis.value_or(static_cast<double>(columns - 1) / 2));
    std::size_t size = columns;
    if (request.halftomo) {
        const Overlap overlap(columns, axis);
        require(overlap.margin >= 0.5, step, ": the axis ", axis,
                " leaves the two halves of the scan no overlap");
        size = static_cast<std::size_t>(2 * overlap.reach) + 1;
    }
    size = request.size.value_or(size);
    require(size > 0, step, ": the size of a slice must be at least 1");
    require_within(step, "pixels along a side", size, max_extent);
    const Region region = request.region.value_or(Region{0, size, 0, size});
    require(region.left < region.right && region.right <= size && region.top < region.bottom &&
                region.bottom <= size,
            step, ": the region ", region.left, ':', region.right, ',', region.top, ':',
            region.bottom, " must hold a pixel and lie within the slice of ", size, 'x', size);
    return {{request.angles, angles, request.halftomo ? 360.0 : 180.0, columns, axis},
            {size, region},
            request.halftomo};
}

Array widened_rows(const Context& context, const Geometry& geometry, const Array& in) {
    if (!geometry.halftomo) {
        return in;
    }
    const Projection& detector = geometry.detector;
    Array wide =
        context.zeros(DType::f32, {in.extent(0), in.extent(1), geometry.widened().columns});
    const bool left = Overlap(detector.columns, detector.axis).left;
    const std::size_t first = left ? wide.extent(2) - detector.columns : 0;
    weight_into(context, in, wide.slice(2, first, first + detector.columns), {detector.axis});
    return wide;
}

} // namespace powertrain::sino
