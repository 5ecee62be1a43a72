#include "reference/transform.hpp"

#include <algorithm>

#include "reference/compare.hpp"
#include "reference/raster_image.hpp"

namespace powertrain::reference {
namespace {

/// One channel of one image.
template <class T> struct SourcePlane {
    const RasterImage<const T>& source;
    std::size_t image;
    std::size_t channel;
    T fill;

    [[nodiscard]] bool has(double x, double y) const {
        return x >= 0 && y >= 0 && x < static_cast<double>(source.shape[2]) &&
               y < static_cast<double>(source.shape[1]);
    }

    [[nodiscard]] T at(double x, double y) const {
        return has(x, y) ? source(image, static_cast<std::size_t>(y), static_cast<std::size_t>(x),
                                  channel)
                         : fill;
    }

    [[nodiscard]] T nearest(double u, double v) const {
        return at(std::floor(u + 0.5), std::floor(v + 0.5));
    }

    [[nodiscard]] T linear(double u, double v, std::optional<double> nodata) const {
        const auto is_left_out = [&](double x, double y) {
            return nodata && (!has(x, y) || is_nodata(at(x, y), nodata));
        };
        if (is_left_out(std::floor(u + 0.5), std::floor(v + 0.5))) {
            return nearest(u, v);
        }
        double sum = 0;
        double weights = 0;
        for (const double y : {std::floor(v), std::floor(v) + 1}) {
            for (const double x : {std::floor(u), std::floor(u) + 1}) {
                const double weight = (1 - std::abs(u - x)) * (1 - std::abs(v - y));
                if (weight > 1e-12 && !is_left_out(x, y)) {
                    sum += weight * at(x, y);
                    weights += weight;
                }
            }
        }
        const double blend =
            std::is_integral_v<T> ? std::floor(sum / weights + 0.5) : sum / weights;
        return off_nodata(static_cast<T>(blend), nodata);
    }
};

template <class T>
void scatter_pixels(const RasterImage<const T>& source, const RasterImage<T>& out, double angle,
                    std::array<double, 2> translate, std::size_t top) {
    const double rounded_angle = static_cast<float>(angle);
    const auto cos = static_cast<float>(std::cos(rounded_angle));
    const auto sin = static_cast<float>(std::sin(rounded_angle));
    // Volatile, so that no compiler fuses the product into the sum.
    const auto times = [](float factor, std::size_t index) -> float {
        const volatile float product = factor * static_cast<float>(index);
        return product;
    };
    for (std::size_t y = 0; y < source.shape[1]; ++y) {
        for (std::size_t x = 0; x < source.shape[2]; ++x) {
            const double to_x =
                std::trunc((times(cos, x) - times(sin, y)) + static_cast<float>(translate[0]));
            const double to_y =
                std::trunc((times(sin, x) + times(cos, y)) + static_cast<float>(translate[1])) -
                static_cast<double>(top);
            if (to_x < 0 || to_y < 0 || to_x >= static_cast<double>(out.shape[2]) ||
                to_y >= static_cast<double>(out.shape[1])) {
                continue;
            }
            for (std::size_t image = 0; image < out.shape[0]; ++image) {
                std::copy_n(
                    &source(image, y, x, 0), out.shape[3],
                    &out(image, static_cast<std::size_t>(to_y), static_cast<std::size_t>(to_x), 0));
            }
        }
    }
}

} // namespace

HostArray transform(const HostView& image, const TransformOptions& options) {
    return transform_rows(image, options, 0,
                          as_batch_shape(transform_shape(image.shape(), options))[1]);
}

HostArray transform_rows(const HostView& image, const TransformOptions& options, std::size_t top,
                         std::size_t rows) {
    const Shape batch = as_batch_shape(image.shape());
    const TransformPlacement placement = transform_placement({batch[2], batch[1]}, options);
    Shape shape = transform_shape(image.shape(), options);
    shape[image.rank() == 4 ? 1 : 0] = rows;
    HostArray result(image.dtype(), shape);
    const double cos = std::cos(options.angle);
    const double sin = std::sin(options.angle);
    visit_sample_type(image.dtype(), [&]<class T>(T) {
        const RasterImage<const T> source(image);
        const RasterImage<T> out(result);
        const auto fill = static_cast<T>(options.fill.value_or(options.nodata.value_or(0)));
        if (options.interpolation == Sampling::scatter) {
            std::fill_n(out.data, result.size(), fill);
            scatter_pixels(source, out, options.angle, placement.translate, top);
            return;
        }
        generate(out, [&](auto item, auto y, auto x, auto channel) {
            const double across = static_cast<double>(x) - placement.translate[0];
            const double down = static_cast<double>(top + y) - placement.translate[1];
            const double u = cos * across + sin * down;
            const double v = -sin * across + cos * down;
            const SourcePlane<T> plane{source, item, channel, fill};
            return options.interpolation == Sampling::nearest ? plane.nearest(u, v)
                                                              : plane.linear(u, v, options.nodata);
        });
    });
    return result;
}

void require_transformed(const HostView& got, const HostView& want,
                         const TransformOptions& options) {
    if (options.interpolation != Sampling::linear) {
        require_match("transform", got, want,
                      {.share = options.interpolation == Sampling::nearest ? 0.9999 : 1});
        return;
    }
    // With nodata, a tie of the nearest pixel decides too, and a result may step past nodata.
    const double share = options.nodata ? 0.9999 : 1;
    if (is_floating(want.dtype())) {
        require_match("transform", got, want, {.absolute = 1e-5, .relative = 1e-5, .share = share});
    } else {
        require_match("transform", got, want, {.absolute = 1, .share = share});
        require_match("transform", got, want, {.share = want.size() < 1000 ? 0.9 : 0.98});
    }
}

} // namespace powertrain::reference
