#include "sinogram/filter.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "runtime/array_checks.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/fft.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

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
            const std::complex<double> root = std::polar(
                1.0, -std::numbers::pi * static_cast<double>(k) / static_cast<double>(half));
            for (std::size_t low = k; low < length; low += 2 * half) {
                const std::complex<double> difference = signal[low] - signal[low + half];
                signal[low] += signal[low + half];
                signal[low + half] = difference * root;
            }
        }
    }
    return signal;
}

/// `frequency` is in cycles per pixel.
double filter_window(Filter filter, double frequency) {
    const double phase = std::numbers::pi * frequency;
    switch (filter) {
    case Filter::shepp_logan: return phase > 0 ? std::sin(phase) / phase : 1;
    case Filter::hann: return (1 + std::cos(2 * phase)) / 2;
    default: return 1;
    }
}

Array filter_response(const Context& context, const FftPass& pass, std::size_t length,
                      Filter filter) {
    const runtime::TableKey key("sino.filter.response", length, pass.parts(), filter);
    return runtime::cached_array(context, key, [&] {
        const std::vector<double> gains = filter_gains(length, filter);
        HostArray table(DType::f32, {length});
        float* value = table.values<float>().data();
        for (const std::size_t frequency : pass.frequencies()) {
            *value++ = static_cast<float>(gains[std::min(frequency, length - frequency)]);
        }
        return table;
    });
}

void filter_rows(const Context& context, const Array& in, const Array& out, Filter filter) {
    const std::size_t length = padded_length(in.extent(2));
    const std::size_t lanes = in.extent(0) > 1 ? runtime::tuned(context, "sino.lanes") : 1;
    const FftPass pass(context, "sinogram/filter.cl", "filter", lanes, length);
    const auto launch = [&](const Array& from, const Array& to) {
        pass(ceil_div(from.extent(0), lanes) * ceil_div(from.extent(1), 2), WithOffset{from},
             steps_of(from), WithOffset{to}, steps_of(to),
             filter_response(context, pass, length, filter), as_int(from.extent(0)),
             as_int(from.extent(1)), as_int(from.extent(2)));
    };
    if (pass.parts() == 1 || !runtime::same_view(in, out)) {
        launch(in, out);
        return;
    }
    // The second part needs the input that the first would overwrite.
    in_batches(in, out, 1, [&](const Array& from, const Array& to) {
        const Array copy = context.empty(DType::f32, from.shape());
        copy_into(context, from, copy);
        launch(copy, to);
    });
}

} // namespace

std::vector<double> filter_gains(std::size_t length, Filter filter) {
    const std::vector<std::complex<double>> ramp = ramp_spectrum(length);
    const auto whole = static_cast<double>(length);
    std::vector<double> gains(length / 2 + 1);
    for (std::size_t frequency = 0; frequency < gains.size(); ++frequency) {
        gains[frequency] = ramp[bit_reversed(frequency, length)].real() *
                           filter_window(filter, static_cast<double>(frequency) / whole) / whole;
    }
    return gains;
}

Array filter(const Context& context, const Reader& sinograms, const FilterOptions& options) {
    Array out = context.empty(DType::f32, sinograms.shape());
    filter_into(context, sinograms, out, options);
    return out;
}

void filter_into(const Context& context, const Reader& sinograms, const Writer& out,
                 const FilterOptions& options) {
    const std::size_t columns = sinogram_extents("sino filter", sinograms.shape()).columns;
    require(columns >= 2, "sino filter: needs at least 2 columns, got ", columns);
    require_within("sino filter", "columns", columns, max_extent);
    require_step("sino filter", sinograms, out, sinograms.shape(), InPlace::allowed);
    // Rows keep their partners, and so their bits.
    stream_stacks(context, sinograms, out, {runtime::tuned(context, "sino.lanes"), 2},
                  [&](const Array& in, const Array& target, const Section& /*section*/) {
                      filter_rows(context, in, target, options.filter);
                  });
}

} // namespace powertrain::sino
