#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <powertrain/sinogram/fbp.hpp>

#include "runtime/cached_array.hpp"

// What all methods of reconstruction share: the detector, the slices, and the checks of both.
namespace powertrain::sino {

struct Projection {
    /// In degrees. Empty stands for `count` angles that are evenly spread over the period.
    std::span<const double> angles;
    std::size_t count;
    /// After how many degrees a row repeats: 180, or 360 for half-tomography.
    double period;
    std::size_t columns;
    double axis;

    /// Both throw if an angle is not finite.
    [[nodiscard]] double angle(std::size_t index) const;
    [[nodiscard]] std::vector<double> listed() const;

    /// Names a table that depends on the angles and on `values`.
    template <class... Values>
    [[nodiscard]] runtime::TableKey key(std::string_view table, const Values&... values) const {
        return runtime::TableKey(table, count, period, values...).with_list(angles);
    }
};

/// The pixels that are wanted of a slice with `size` along each side.
struct SliceFrame {
    std::size_t size;
    Region region;

    [[nodiscard]] std::size_t width() const { return region.right - region.left; }
    [[nodiscard]] std::size_t height() const { return region.bottom - region.top; }
};

struct Geometry {
    Projection detector;
    SliceFrame frame;
    bool halftomo;

    /// The result for sinograms of that shape.
    [[nodiscard]] Shape slices_shape(const Shape& sinograms) const;

    /// The detector, extended for half-tomography to the mirror image of its further edge.
    [[nodiscard]] Projection widened() const;
};

/// The members that the options of all methods have.
struct GeometryRequest {
    std::optional<double> axis;
    std::span<const double> angles;
    std::optional<std::size_t> size;
    std::optional<Region> region;
    bool halftomo;
};

Geometry checked_geometry(std::string_view step, const Shape& sinograms,
                          const GeometryRequest& request);

template <class Options>
Geometry geometry_of(std::string_view step, const Shape& sinograms, const Options& options) {
    return checked_geometry(
        step, sinograms,
        {options.axis, options.angles, options.size, options.region, options.halftomo});
}

/// The stack as the widened detector sees it: itself, or a faded copy with zeros on the near side.
Array widened_rows(const Context& context, const Geometry& geometry, const Array& in);

} // namespace powertrain::sino
