#include <cmath>
#include <numeric>

#include "reference/sinogram.hpp"
#include "reference/sinogram_rows.hpp"

namespace powertrain::reference {
namespace {

using namespace sino_rows;

/// The matrix W, entry by entry.
struct ProjectionMatrix {
    const SliceGeometry& geometry;
    std::size_t columns;

    [[nodiscard]] std::size_t rays() const { return geometry.angles.size() * columns; }
    [[nodiscard]] std::size_t pixels() const { return geometry.size * geometry.size; }

    template <class Visit> void for_each_entry(const Visit& visit) const {
        const double middle = static_cast<double>(geometry.size - 1) / 2;
        for (std::size_t angle = 0; angle < geometry.angles.size(); ++angle) {
            const double cosine = std::cos(geometry.angles[angle] * pi / 180);
            const double sine = std::sin(geometry.angles[angle] * pi / 180);
            const double reach = std::max(std::abs(cosine), std::abs(sine));
            for (std::size_t pixel = 0; pixel < pixels(); ++pixel) {
                const std::size_t y = pixel / geometry.size;
                const double position =
                    geometry.axis + (static_cast<double>(pixel % geometry.size) - middle) * cosine -
                    (static_cast<double>(y) - middle) * sine;
                for (const double column : {std::floor(position), std::floor(position) + 1}) {
                    if (column >= 0 && column < static_cast<double>(columns)) {
                        visit(angle * columns + static_cast<std::size_t>(column), pixel,
                              std::max(0.0, 1 - std::abs(position - column) / reach) / reach);
                    }
                }
            }
        }
    }

    [[nodiscard]] Row times(const Row& slice) const {
        Row out(rays());
        for_each_entry(
            [&](auto ray, auto pixel, double weight) { out[ray] += weight * slice[pixel]; });
        return out;
    }

    [[nodiscard]] Row transposed_times(const Row& rows) const {
        Row out(pixels());
        for_each_entry(
            [&](auto ray, auto pixel, double weight) { out[pixel] += weight * rows[ray]; });
        return out;
    }
};

/// An array of this shape whose slices are `make(slice of stack)`, both as flat lists.
template <class Make>
HostArray slice_by_slice(const HostView& stack, const Shape& shape, const Make& make) {
    const HostView flat = stack.reshape({stack.extent(0), stack.size() / stack.extent(0)});
    return from_rows({shape[0], shape[1] * shape[2]},
                     [&](std::size_t slice) { return make(row_of(flat, slice)); })
        .reshape(shape);
}

Row plus_multiple(Row base, double factor, const Row& step) {
    for (std::size_t index = 0; index < base.size(); ++index) {
        base[index] += factor * step[index];
    }
    return base;
}

Row over_sums(Row values, const Row& sums) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = sums[index] > 1e-3 ? values[index] / sums[index] : 0;
    }
    return values;
}

double squared_norm(const Row& values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

} // namespace

HostArray sino_project(const HostView& slices, const SliceGeometry& geometry, std::size_t columns) {
    const ProjectionMatrix matrix{geometry, columns};
    return slice_by_slice(slices, {slices.extent(0), geometry.angles.size(), columns},
                          [&](const Row& slice) { return matrix.times(slice); });
}

HostArray sino_sirt(const HostView& stack, const SliceGeometry& geometry, std::size_t iterations,
                    bool nonnegative) {
    const ProjectionMatrix matrix{geometry, stack.extent(2)};
    const Row ray_sums = matrix.times(Row(matrix.pixels(), 1));
    const Row pixel_sums = matrix.transposed_times(Row(matrix.rays(), 1));
    const Shape shape{stack.extent(0), geometry.size, geometry.size};
    return slice_by_slice(stack, shape, [&](const Row& measured) {
        Row slice(matrix.pixels());
        for (std::size_t step = 0; step < iterations; ++step) {
            const Row misfit =
                over_sums(plus_multiple(measured, -1, matrix.times(slice)), ray_sums);
            slice = plus_multiple(slice, 1, over_sums(matrix.transposed_times(misfit), pixel_sums));
            for (double& value : slice) {
                value = nonnegative ? std::max(value, 0.0) : value;
            }
        }
        return slice;
    });
}

HostArray sino_cgls(const HostView& stack, const SliceGeometry& geometry, std::size_t iterations) {
    const ProjectionMatrix matrix{geometry, stack.extent(2)};
    const Shape shape{stack.extent(0), geometry.size, geometry.size};
    return slice_by_slice(stack, shape, [&](Row residual) {
        Row slice(matrix.pixels());
        Row gradient = matrix.transposed_times(residual);
        Row direction = gradient;
        for (std::size_t step = 0; step < iterations; ++step) {
            const Row image = matrix.times(direction);
            const double norm = squared_norm(gradient);
            slice = plus_multiple(slice, norm / squared_norm(image), direction);
            residual = plus_multiple(residual, -norm / squared_norm(image), image);
            gradient = matrix.transposed_times(residual);
            direction = plus_multiple(gradient, squared_norm(gradient) / norm, direction);
        }
        return slice;
    });
}

} // namespace powertrain::reference
