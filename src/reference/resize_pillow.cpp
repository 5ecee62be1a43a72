#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "reference/resize.hpp"

namespace powertrain::reference {
namespace {

double pillow_filter(Interpolation filter, double x) {
    const double a = std::abs(x);
    const auto sinc = [](double at) {
        return at == 0 ? 1 : std::sin(at * std::numbers::pi) / (at * std::numbers::pi);
    };
    switch (filter) {
    case Interpolation::area: return x > -0.5 && x <= 0.5 ? 1 : 0;
    case Interpolation::cubic:
        return a < 1 ? (1.5 * a - 2.5) * a * a + 1 : a < 2 ? -0.5 * (((a - 5) * a + 8) * a - 4) : 0;
    case Interpolation::lanczos: return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
    default: return std::max(1 - a, 0.0);
    }
}

struct PillowTaps {
    long first;
    std::vector<double> weights;
};

std::vector<PillowTaps> pillow_taps(long n, long m, Interpolation filter) {
    const double step = double(n) / double(m);
    const double spread = std::max(step, 1.0);
    const double reach = spread * (filter == Interpolation::area      ? 0.5
                                   : filter == Interpolation::cubic   ? 2
                                   : filter == Interpolation::lanczos ? 3
                                                                      : 1);
    std::vector<PillowTaps> all;
    double position = step / 2;
    for (long j = 0; j < m; ++j, position += step) {
        if (filter == Interpolation::nearest) {
            all.push_back({long(position), {1}});
            continue;
        }
        const double centre = (double(j) + 0.5) * step;
        PillowTaps taps{std::max(0L, long(std::trunc(centre - reach + 0.5))), {}};
        double sum = 0;
        for (long i = taps.first; i < std::min(n, long(std::trunc(centre + reach + 0.5))); ++i) {
            sum += taps.weights.emplace_back(
                pillow_filter(filter, (double(i) - centre + 0.5) * (1 / spread)));
        }
        for (double& weight : taps.weights) {
            weight /= sum == 0 ? 1 : sum;
        }
        all.push_back(taps);
    }
    return all;
}

HostArray pillow_pass(const HostArray& pixels, std::size_t axis, std::size_t length,
                      const ResizeOptions& options) {
    const std::size_t from = pixels.extent(axis);
    if (from == length) {
        return pixels;
    }
    const auto all = pillow_taps(long(from), long(length), options.interpolation);
    int bits = 22;
    for (const PillowTaps& taps : all) {
        const double largest = *std::max_element(taps.weights.begin(), taps.weights.end());
        while (options.rounding == ResizeRounding::torch &&
               std::ldexp(largest, bits) + 0.5 >= 32768) {
            --bits;
        }
    }
    Shape shape = pixels.shape();
    shape[axis] = length;
    HostArray out(DType::u8, shape);
    const auto in = pixels.values<std::uint8_t>();
    const auto result = out.values<std::uint8_t>();
    const auto inner = std::size_t(pixels.stride(axis));
    for (std::size_t j = 0; j < length; ++j) {
        std::vector<int> fixed;
        for (const double weight : all[j].weights) {
            fixed.push_back(int(std::ldexp(weight, bits) + std::copysign(0.5, weight)));
        }
        for (std::size_t outer = 0; outer < pixels.size() / inner / from; ++outer) {
            for (std::size_t sample = 0; sample < inner; ++sample) {
                int sum = 1 << (bits - 1);
                for (std::size_t tap = 0; tap < fixed.size(); ++tap) {
                    sum += fixed[tap] * in[(outer * from + all[j].first + tap) * inner + sample];
                }
                result[(outer * length + j) * inner + sample] =
                    std::uint8_t(std::clamp(sum >> bits, 0, 255));
            }
        }
    }
    return out;
}

template <class Change> HostArray with_colours(const HostArray& pixels, const Change& change) {
    HostArray changed = HostArray::copy_of(pixels);
    const auto samples = changed.values<std::uint8_t>();
    const std::size_t channels = pixels.extent(2);
    for (std::size_t at = 0; at < samples.size(); ++at) {
        const std::size_t alpha = at / channels * channels + channels - 1;
        samples[at] = at == alpha ? samples[at] : std::uint8_t(change(samples[at], samples[alpha]));
    }
    return changed;
}

} // namespace

HostArray resample_in_fixed_point(const HostArray& pixels, Size inner,
                                  const ResizeOptions& options) {
    const auto height = long(pixels.extent(0));
    const auto width = long(pixels.extent(1));
    const long rows_lost = height - long(inner.height);
    const long columns_lost = width - long(inner.width);
    const bool weighs = options.weigh_by_alpha && pixels.extent(2) % 2 == 0 &&
                        options.interpolation != Interpolation::nearest &&
                        (rows_lost != 0 || columns_lost != 0);
    HostArray out = pixels;
    if (weighs) {
        out = with_colours(out, [](int value, int alpha) { return (value * alpha + 127) / 255; });
    }
    if (rows_lost > 0 &&
        (options.rounding == ResizeRounding::pillow
             ? rows_lost > 2 * columns_lost
             : options.rounding == ResizeRounding::pillow12 && height > 100 * width)) {
        out = pillow_pass(out, 0, inner.height, options);
    }
    out = pillow_pass(pillow_pass(out, 1, inner.width, options), 0, inner.height, options);
    const auto divided = [](int value, int alpha) {
        return alpha == 0 ? value : std::min(255 * value / alpha, 255);
    };
    return weighs ? with_colours(out, divided) : out;
}

} // namespace powertrain::reference
