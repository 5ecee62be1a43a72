#include <powertrain/sinogram/fbp.hpp>

#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/stack.hpp"
#include "sinogram/workspace_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

std::complex<double> root_of_unity(std::size_t k, std::size_t half) {
    return std::polar(1.0, -std::numbers::pi * static_cast<double>(k) / static_cast<double>(half));
}

Array fft_roots(const Context& context, std::size_t length) {
    return runtime::cached_array(context, runtime::TableKey("sino.filter.roots", length), [&] {
        HostArray table = HostArray::zeros(DType::f32, {length, 2});
        const auto values = table.values<float>();
        for (std::size_t index = 1; index < length; ++index) {
            const std::size_t half = std::bit_floor(index);
            const std::complex<double> root = root_of_unity(index - half, half);
            values[2 * index] = static_cast<float>(root.real());
            values[2 * index + 1] = static_cast<float>(root.imag());
        }
        return table;
    });
}

/// The DFT of the ramp's impulse response, in bit-reversed order. Sampling |f| instead would shift
/// every slice by a constant. It is in double because the lowest frequencies nearly cancel.
std::vector<std::complex<double>> ramp_spectrum(std::size_t length) {
    std::vector<std::complex<double>> signal(length);
    signal[0] = 0.25;
    for (std::size_t n = 1; n < length; n += 2) {
        signal[n] = -std::pow(std::numbers::pi * static_cast<double>(std::min(n, length - n)), -2);
    }
    for (std::size_t half = length / 2; half > 0; half /= 2) {
        for (std::size_t k = 0; k < half; ++k) {
            const std::complex<double> root = root_of_unity(k, half);
            for (std::size_t low = k; low < length; low += 2 * half) {
                const std::complex<double> difference = signal[low] - signal[low + half];
                signal[low] += signal[low + half];
                signal[low + half] = difference * root;
            }
        }
    }
    return signal;
}

/// In cycles per pixel, without its sign.
double frequency_at(std::size_t reversed_index, std::size_t length) {
    double frequency = 0;
    for (std::size_t bit = 1; bit < length; bit *= 2) {
        frequency += (reversed_index & bit) != 0 ? 0.5 / static_cast<double>(bit) : 0;
    }
    return std::min(frequency, 1 - frequency);
}

double filter_window(Filter filter, double frequency) {
    const double phase = std::numbers::pi * frequency;
    switch (filter) {
    case Filter::shepp_logan: return phase > 0 ? std::sin(phase) / phase : 1;
    case Filter::hann: return (1 + std::cos(2 * phase)) / 2;
    default: return 1;
    }
}

Array filter_response(const Context& context, std::size_t length, Filter filter) {
    const runtime::TableKey key("sino.filter.response", length, filter);
    return runtime::cached_array(context, key, [&] {
        const std::vector<std::complex<double>> ramp = ramp_spectrum(length);
        HostArray table(DType::f32, {length});
        const auto values = table.values<float>();
        for (std::size_t index = 0; index < length; ++index) {
            const double window = filter_window(filter, frequency_at(index, length));
            values[index] =
                static_cast<float>(ramp[index].real() * window / static_cast<double>(length));
        }
        return table;
    });
}

void filter_rows(const Context& context, const Array& in, const Array& out, Filter filter) {
    const auto [slices, angles, columns] = sinogram_extents("sino filter", in.shape());
    require(columns >= 2, "sino filter: needs at least 2 columns, got ", columns);
    require_within("sino filter", "columns", columns, max_extent);
    const std::size_t length = std::bit_ceil(2 * columns);
    const std::size_t lanes = slices > 1 ? runtime::tuned(context, "sino.lanes") : 1;
    const WorkspacePass pass(context, "sinogram/filter.cl", "filter", lanes,
                             length * lanes * sizeof(std::complex<float>));
    pass(ceil_div(slices, lanes) * ceil_div(angles, 2), WithOffset{in}, steps_of(in),
         WithOffset{out}, steps_of(out), fft_roots(context, length),
         filter_response(context, length, filter), as_int(length), as_int(slices), as_int(angles),
         as_int(columns));
}

} // namespace

Array filter(const Context& context, const Array& sinograms, const FilterOptions& options) {
    Array out = context.empty(DType::f32, sinograms.shape());
    filter_into(context, sinograms, out, options);
    return out;
}

void filter_into(const Context& context, const Array& sinograms, const Array& out,
                 const FilterOptions& options) {
    sinogram_extents("sino filter", sinograms.shape());
    require_f32("sino filter", "the input", sinograms);
    require_output("sino filter", sinograms, out, sinograms.shape(), InPlace::allowed);
    const Array in = input_stack(context, sinograms);
    write_stack(context, out,
                [&](const Array& target) { filter_rows(context, in, target, options.filter); });
}

} // namespace powertrain::sino
