#include "reference/resize.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace powertrain::reference {
namespace {

/// The source pixels that one output column or row reads.
struct AxisTaps {
    std::vector<long> index;
    std::vector<double> weight;
};

AxisTaps linear_taps(long j, long n, long m, bool opencv, bool horizontal) {
    const double step = opencv ? 1 / (double(m) / double(n)) : double(n) / double(m);
    const auto position = static_cast<float>((double(j) + 0.5) * step - 0.5);
    const auto i = static_cast<long>(std::floor(position));
    const float f = opencv && horizontal && (i < 0 || i >= n - 1) ? 0 : position - float(i);
    AxisTaps taps{{std::clamp(i, 0L, n - 1), std::clamp(i + 1, 0L, n - 1)}, {1 - f, f}};
    if (opencv) {
        taps.weight = {std::nearbyint((1 - f) * 2048), std::nearbyint(f * 2048)};
    }
    return taps;
}

AxisTaps wide_taps(long j, long n, long m, bool area) {
    const double step = double(n) / double(m);
    const double radius = std::max(step, 1.0);
    const double centre = (double(j) + 0.5) * step;
    AxisTaps taps;
    for (long i = std::max(0L, long(centre - radius) - 1);
         i < std::min(n, long(centre + radius) + 2); ++i) {
        const double weight =
            area ? double(std::min((j + 1) * n, (i + 1) * m) - std::max(j * n, i * m))
                 : radius - std::abs(double(i) + 0.5 - centre);
        if (weight > 0) {
            taps.index.push_back(i);
            taps.weight.push_back(weight);
        }
    }
    return taps;
}

std::vector<AxisTaps> axis_taps(std::size_t from, std::size_t to, const ResizeOptions& options,
                                bool horizontal) {
    const auto n = static_cast<long>(from);
    const auto m = static_cast<long>(to);
    std::vector<AxisTaps> all;
    for (long j = 0; j < m; ++j) {
        if (options.interpolation == Interpolation::nearest) {
            all.push_back(
                {{std::min(long(double(j) * (1 / (double(m) / double(n)))), n - 1)}, {1}});
        } else if (options.interpolation == Interpolation::area || options.antialias) {
            all.push_back(wide_taps(j, n, m, options.interpolation == Interpolation::area));
        } else {
            all.push_back(
                linear_taps(j, n, m, options.rounding == ResizeRounding::opencv, horizontal));
        }
    }
    return all;
}

/// A tap of no weight spreads no NaN.
float blended(float first, float second, const AxisTaps& taps) {
    return taps.weight[1] == 0 ? first
                               : first * float(taps.weight[0]) + second * float(taps.weight[1]);
}

/// `at(row, column)` is one channel of the source.
template <class At>
float resample(const At& at, const AxisTaps& x, const AxisTaps& y, const ResizeOptions& options,
               bool ties_to_even) {
    const bool opencv = options.rounding == ResizeRounding::opencv;
    const auto tap = [&](std::size_t down, std::size_t across) {
        return at(y.index[down], x.index[across]);
    };
    if (options.interpolation == Interpolation::nearest) {
        return tap(0, 0);
    }
    if (options.interpolation == Interpolation::area || options.antialias) {
        double sum = 0;
        double total = 0;
        for (std::size_t down = 0; down < y.index.size(); ++down) {
            for (std::size_t across = 0; across < x.index.size(); ++across) {
                sum += tap(down, across) * y.weight[down] * x.weight[across];
                total += y.weight[down] * x.weight[across];
            }
        }
        return static_cast<float>(opencv ? std::floor(sum / total + 0.5) : sum / total);
    }
    if (!opencv) {
        const auto row = [&](std::size_t down) { return blended(tap(down, 0), tap(down, 1), x); };
        return blended(row(0), row(1), y);
    }
    if (ties_to_even) {
        return std::nearbyint((tap(0, 0) + tap(0, 1) + tap(1, 0) + tap(1, 1)) / 4);
    }
    const auto row = [&](std::size_t down) {
        const int sum = int(x.weight[0]) * int(tap(down, 0)) + int(x.weight[1]) * int(tap(down, 1));
        return int(y.weight[down]) * (sum >> 4) >> 16;
    };
    return static_cast<float>((row(0) + row(1) + 2) >> 2);
}

bool weighs_samples(const ResizeOptions& options, std::size_t channels) {
    return options.nodata || (options.weigh_by_alpha && channels % 2 == 0 &&
                              options.interpolation != Interpolation::nearest);
}

bool is_missing(float sample, const ResizeOptions& options) {
    return options.nodata && (std::isnan(sample) || sample == float(*options.nodata));
}

/// The mean of the samples that count, each weighted by `alpha(row, column)` too.
template <class At, class Alpha>
std::optional<float> weighted_mean(const At& at, const Alpha& alpha, const AxisTaps& x,
                                   const AxisTaps& y, const ResizeOptions& options) {
    double sum = 0;
    double total = 0;
    for (std::size_t down = 0; down < y.index.size(); ++down) {
        for (std::size_t across = 0; across < x.index.size(); ++across) {
            const float sample = at(y.index[down], x.index[across]);
            const double weight =
                y.weight[down] * x.weight[across] * alpha(y.index[down], x.index[across]);
            if (weight > 0 && !is_missing(sample, options)) {
                sum += sample * weight;
                total += weight;
            }
        }
    }
    const bool rounds = options.rounding == ResizeRounding::opencv &&
                        options.interpolation != Interpolation::nearest;
    return total > 0 ? std::optional(float(rounds ? std::floor(sum / total + 0.5) : sum / total))
                     : std::nullopt;
}

bool in_fixed_point(const ResizeOptions& options) {
    return options.rounding != ResizeRounding::floating &&
           options.rounding != ResizeRounding::opencv;
}

float normalised(float value, std::size_t channel, const ResizeOptions& options) {
    if (options.rounding == ResizeRounding::torch) {
        const auto white = float(1 / options.scale);
        return (value - options.mean[channel] * white) / (options.std[channel] * white);
    }
    const float scaled =
        in_fixed_point(options) ? float(value * options.scale) : value * float(options.scale);
    return (scaled - options.mean[channel]) / options.std[channel];
}

float clear_of_nodata(float value, const ResizeOptions& options) {
    const auto nodata = float(options.nodata.value_or(NAN));
    if (is_floating(options.dtype)) {
        return value != nodata ? value
               : nodata == 0   ? std::numeric_limits<float>::min()
                               : std::nextafter(value, 2 * value);
    }
    const float white = options.dtype == DType::u8 ? 255 : 65535;
    const bool collides = std::nearbyint(std::clamp(value, 0.0F, white)) == nodata;
    return !collides ? value : nodata < white ? nodata + 1 : nodata - 1;
}

/// Where a sample of the result lies.
std::size_t position_of(std::size_t x, std::size_t y, std::size_t channel, std::size_t channels,
                        Size size, Layout layout) {
    return layout == Layout::chw ? (channel * size.height + y) * size.width + x
                                 : (y * size.width + x) * channels + channel;
}

/// `sample(x, y, channel)` gives the resampled picture, or nothing where it has no data.
template <class Sample>
HostArray finished(const Sample& sample, std::size_t channels, const Placement& place,
                   const ResizeOptions& options) {
    const auto [width, height] = place.output;
    const Layout layout = options.patches ? Layout::chw : options.layout;
    HostArray result(DType::f32, layout == Layout::chw ? Shape{channels, height, width}
                                                       : Shape{height, width, channels});
    const std::span<float> out = result.values<float>();
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            const auto column = std::size_t(long(x) - place.left);
            const auto row = std::size_t(long(y) - place.top);
            for (std::size_t c = 0; c < channels; ++c) {
                const std::size_t from = options.swap_rb && c % 2 == 0 ? 2 - c : c;
                float value = 0;
                if (column < place.inner.width && row < place.inner.height) {
                    const std::optional<float> found = sample(column, row, from);
                    value = normalised(found.value_or(0), c, options);
                    if (options.nodata) {
                        value = found ? clear_of_nodata(value, options) : float(*options.nodata);
                    }
                } else if (options.letterbox && !options.pad.is_zero()) {
                    value = is_missing(options.pad[from], options)
                                ? options.pad[from]
                                : normalised(options.pad[from], c, options);
                }
                out[position_of(x, y, c, channels, place.output, layout)] = value;
            }
        }
    }
    return result;
}

template <class Sample>
HostArray resize_samples(std::span<Sample> source, std::size_t channels, const Placement& place,
                         const ResizeOptions& options) {
    const bool weighs = weighs_samples(options, channels);
    ResizeOptions taps = options;
    taps.rounding = weighs ? ResizeRounding::floating : options.rounding;
    const auto columns = axis_taps(place.source.width, place.inner.width, taps, true);
    const auto rows = axis_taps(place.source.height, place.inner.height, taps, false);
    const bool ties_to_even =
        channels == 2 && place.source == Size{2 * place.inner.width, 2 * place.inner.height};
    const auto sample = [&](std::size_t x, std::size_t y, std::size_t c) -> std::optional<float> {
        const auto at = [&](std::size_t row, std::size_t column) {
            return float(source[(row * place.source.width + column) * channels + c]);
        };
        if (!weighs) {
            return resample(at, columns[x], rows[y], options, ties_to_even);
        }
        const auto alpha = [&](std::size_t row, std::size_t column) {
            const bool applies = options.weigh_by_alpha && channels % 2 == 0 && c + 1 < channels &&
                                 options.interpolation != Interpolation::nearest;
            return applies ? float(source[(row * place.source.width + column + 1) * channels - 1])
                           : 1;
        };
        const float under_centre = at((2 * y + 1) * place.source.height / (2 * place.inner.height),
                                      (2 * x + 1) * place.source.width / (2 * place.inner.width));
        if (options.interpolation == Interpolation::linear && is_missing(under_centre, options)) {
            return {};
        }
        return weighted_mean(at, alpha, columns[x], rows[y], options);
    };
    return finished(sample, channels, place, options);
}

HostArray resize_to_floats(const HostArray& pixels, const Placement& place,
                           const ResizeOptions& options) {
    const std::size_t channels = pixels.extent(2);
    if (in_fixed_point(options)) {
        const HostArray inner = resample_in_fixed_point(pixels, place.inner, options);
        const auto sample = [&, values = inner.values<std::uint8_t>()](auto x, auto y, auto c) {
            return std::optional<float>(values[(y * place.inner.width + x) * channels + c]);
        };
        return finished(sample, channels, place, options);
    }
    switch (pixels.dtype()) {
    case DType::u8: return resize_samples(pixels.values<std::uint8_t>(), channels, place, options);
    case DType::u16:
        return resize_samples(pixels.values<std::uint16_t>(), channels, place, options);
    default: return resize_samples(pixels.values<float>(), channels, place, options);
    }
}

HostArray cut_into_patches(const HostArray& planes, const Patches& patches) {
    const std::size_t side = patches.side;
    const std::size_t block = side * patches.merge;
    const std::size_t channels = planes.extent(0);
    const std::size_t count = planes.extent(1) * planes.extent(2) / (side * side);
    const HostArray out(DType::f32, {count, channels, patches.copies, side, side});
    std::size_t row = 0;
    for (std::size_t top = 0; top < planes.extent(1); top += block) {
        for (std::size_t left = 0; left < planes.extent(2); left += block) {
            for (std::size_t patch = 0; patch < patches.merge * patches.merge; ++patch, ++row) {
                const std::size_t y = top + patch / patches.merge * side;
                const std::size_t x = left + patch % patches.merge * side;
                for (std::size_t copy = 0; copy < patches.copies; ++copy) {
                    copy_into(planes.slice(1, y, y + side).slice(2, x, x + side),
                              out.select(0, row).select(1, copy));
                }
            }
        }
    }
    return out.reshape({count, out.size() / count});
}

HostArray in_output_type(const HostArray& floats, DType dtype) {
    if (!is_floating(dtype)) {
        const float white = dtype == DType::u8 ? 255 : 65535;
        for (float& value : floats.values<float>()) {
            value = value > 0 ? std::nearbyint(std::min(value, white)) : 0;
        }
    }
    return dtype == DType::f32 ? floats : HostArray::copy_of(floats, dtype);
}

} // namespace

HostArray resize_placed(const HostView& picture, const Placement& place,
                        const ResizeOptions& options) {
    const HostArray floats = resize_to_floats(decoded_picture(picture, options), place, options);
    return in_output_type(options.patches ? cut_into_patches(floats, *options.patches) : floats,
                          options.dtype);
}

HostArray resize(const HostView& image, const ResizeOptions& options) {
    const Shape shape = resize_shape(image.shape(), options);
    if (image.rank() < (options.yuv ? 3 : 4)) {
        const HostArray pixels = decoded_picture(image, options);
        const Placement place = resize_placement({pixels.extent(1), pixels.extent(0)}, options);
        return resize_placed(image, place, options).reshape(shape);
    }
    const std::size_t each = shape.size() / image.extent(0);
    const HostArray out(options.dtype, {image.extent(0), each});
    for (std::size_t index = 0; index < image.extent(0); ++index) {
        copy_into(resize(image.select(0, index), options).reshape({each}), out.select(0, index));
    }
    return out.reshape(shape);
}

HostArray warp(const HostView& frame, const Warp& map, const ResizeOptions& options,
               Border border) {
    const HostArray pixels = HostArray::copy_of(decoded_picture(frame, options), DType::f32);
    const auto height = long(pixels.extent(0));
    const auto width = long(pixels.extent(1));
    const std::size_t channels = pixels.extent(2);
    const std::span<const float> values = pixels.values<float>();
    const auto sample = [&](std::size_t column, std::size_t row, std::size_t c) {
        // Solves the map's two equations for the source's x and y.
        const auto across = [&](std::size_t i) { return map[i] - double(column) * map[6 + i]; };
        const auto down = [&](std::size_t i) { return map[3 + i] - double(row) * map[6 + i]; };
        const double determinant = across(0) * down(1) - across(1) * down(0);
        const double x = (across(1) * down(2) - across(2) * down(1)) / determinant;
        const double y = (across(2) * down(0) - across(0) * down(2)) / determinant;
        double sum = 0;
        for (long j = long(std::floor(y)); j <= long(std::floor(y)) + 1; ++j) {
            for (long i = long(std::floor(x)); i <= long(std::floor(x)) + 1; ++i) {
                const long pixel =
                    std::clamp(j, 0L, height - 1) * width + std::clamp(i, 0L, width - 1);
                if (border == Border::repeat || (i >= 0 && i < width && j >= 0 && j < height)) {
                    sum += values[pixel * channels + c] * (1 - std::abs(x - double(i))) *
                           (1 - std::abs(y - double(j)));
                }
            }
        }
        return std::optional(float(sum));
    };
    const Placement place{.inner = options.size, .output = options.size};
    return in_output_type(finished(sample, channels, place, options), options.dtype);
}

Tolerance resize_tolerance(DType input, const ResizeOptions& options) {
    const bool sums = options.interpolation == Interpolation::area || options.antialias ||
                      options.nodata || options.weigh_by_alpha;
    if (!sums || in_fixed_point(options)) {
        return {};
    }
    double gain = 0;
    for (std::size_t channel = 0; channel < options.std.size(); ++channel) {
        gain = std::max<double>(gain, std::abs(options.scale / options.std[channel]));
    }
    const double white = input == DType::u8 ? 255 : input == DType::u16 ? 65535 : 1;
    // A sum within float32's error of a tie may round either way.
    const bool rounds = options.rounding == ResizeRounding::opencv || options.dtype != DType::f32;
    const double share = options.dtype == DType::u16 ? 0.99 : 0.998;
    return {.absolute = 1e-6 * white * gain, .relative = 1e-6, .share = rounds ? share : 1};
}

} // namespace powertrain::reference
