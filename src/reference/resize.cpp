#include "reference/resize.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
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
        const auto row = [&](std::size_t down) {
            return tap(down, 0) * float(x.weight[0]) + tap(down, 1) * float(x.weight[1]);
        };
        return row(0) * float(y.weight[0]) + row(1) * float(y.weight[1]);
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

template <class Sample>
void resize_picture(const Sample* source, std::size_t channels, const Placement& place,
                    const ResizeOptions& options, float* out) {
    const auto columns = axis_taps(place.source.width, place.inner.width, options, true);
    const auto rows = axis_taps(place.source.height, place.inner.height, options, false);
    const bool ties_to_even =
        channels == 2 && place.source == Size{2 * place.inner.width, 2 * place.inner.height};
    const auto [width, height] = place.output;
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            const bool inside = y >= place.top && y - place.top < rows.size() && x >= place.left &&
                                x - place.left < columns.size();
            for (std::size_t c = 0; c < channels; ++c) {
                const std::size_t from = options.swap_rb && c % 2 == 0 ? 2 - c : c;
                const auto at = [&](std::size_t row, std::size_t column) {
                    return float(source[(row * place.source.width + column) * channels + from]);
                };
                const float value = inside ? resample(at, columns[x - place.left],
                                                      rows[y - place.top], options, ties_to_even)
                                           : options.pad;
                const std::size_t position = options.layout == Layout::chw
                                                 ? (c * height + y) * width + x
                                                 : (y * width + x) * channels + c;
                out[position] = (value * options.scale - options.mean[c]) / options.std[c];
            }
        }
    }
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

HostArray resize(const HostView& image, const ResizeOptions& options) {
    if (!image.is_contiguous()) {
        return resize(HostArray::copy_of(image), options);
    }
    const HostArray out(DType::f32, resize_shape(image.shape(), options));
    const std::size_t row_axis = image.rank() == 4 ? 1 : 0;
    const std::size_t count = image.rank() == 4 ? image.extent(0) : 1;
    const std::size_t channels = image.rank() == 2 ? 1 : image.extent(row_axis + 2);
    const Placement place =
        resize_placement({image.extent(row_axis + 1), image.extent(row_axis)}, options);
    const auto resize_all = [&](auto samples) {
        for (std::size_t index = 0; index < count; ++index) {
            resize_picture(&samples[index * (image.size() / count)], channels, place, options,
                           &out.values<float>()[index * (out.size() / count)]);
        }
    };
    switch (image.dtype()) {
    case DType::u8: resize_all(image.values<std::uint8_t>()); break;
    case DType::u16: resize_all(image.values<std::uint16_t>()); break;
    default: resize_all(image.values<float>());
    }
    return in_output_type(out, options.dtype);
}

Tolerance resize_tolerance(DType input, const ResizeOptions& options) {
    if (options.interpolation != Interpolation::area && !options.antialias) {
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
