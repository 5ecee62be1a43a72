#include "sinogram/fft.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>

#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"

namespace powertrain::sino {
namespace {

constexpr std::size_t complex_bytes = sizeof(std::complex<float>);

std::size_t power_of_two_in(std::size_t length) {
    return std::size_t{1} << static_cast<unsigned>(std::countr_zero(length));
}

/// A slice's bits must not depend on the lanes of its call, so only a device that never uses them
/// takes a signal in parts.
std::size_t fft_parts(const Context& context, std::size_t length) {
    const bool halving_helps = !fits_local_memory(context, length * complex_bytes) &&
                               fits_local_memory(context, length / 2 * complex_bytes);
    return halving_helps && runtime::tuned(context, "sino.lanes") == 1 ? 2 : 1;
}

WorkspacePass fft_kernel(const Context& context, std::string_view file, std::string_view name,
                         std::size_t lanes, std::size_t length, std::size_t parts) {
    const std::size_t radix = runtime::tuned(context, "sino.fft.radix");
    const std::size_t useful = std::max<std::size_t>(std::bit_floor(length) / radix, 64);
    const std::size_t bytes = length / parts * lanes * complex_bytes;
    const std::size_t most = runtime::tuned(
        context, fits_local_memory(context, bytes) ? "sino.fft.group" : "sino.fft.long_group");
    return {
        context,
        file,
        name,
        {{"LANES", lanes},
         {"RADIX", radix},
         {"PARTS", parts},
         {"FIXED_LENGTH", length >= runtime::tuned(context, "sino.fft.fixed_from") ? length : 0}},
        std::min(useful, most),
        bytes};
}

HostArray fft_roots(std::size_t length) {
    HostArray table = HostArray::zeros(DType::f32, {length + power_of_two_in(length), 2});
    const auto values = table.values<float>();
    const auto set = [&](std::size_t index, std::size_t steps, std::size_t turn) {
        const std::complex<double> root = std::polar(
            1.0, -2 * std::numbers::pi * static_cast<double>(steps) / static_cast<double>(turn));
        values[2 * index] = static_cast<float>(root.real());
        values[2 * index + 1] = static_cast<float>(root.imag());
    };
    for (std::size_t index = 0; index < length; ++index) {
        set(index, index, length);
    }
    for (std::size_t index = 1; index < power_of_two_in(length); ++index) {
        set(length + index, index - std::bit_floor(index), 2 * std::bit_floor(index));
    }
    return table;
}

} // namespace

std::size_t fft_length(std::size_t least) {
    // Each part holds whole runs of 16, within which the kernel spreads its entries.
    const auto multiple_of = [&](std::size_t odd) {
        return odd * std::max<std::size_t>(std::bit_ceil((least + odd - 1) / odd), 32);
    };
    return std::min({multiple_of(1), multiple_of(3), multiple_of(5)});
}

std::size_t bit_reversed(std::size_t index, std::size_t power) {
    std::size_t reversed = 0;
    for (std::size_t bit = 1; bit < power; bit *= 2) {
        reversed = 2 * reversed + ((index & bit) != 0 ? 1 : 0);
    }
    return reversed;
}

FftPass::FftPass(const Context& context, std::string_view file, std::string_view name,
                 std::size_t lanes, std::size_t length)
    : length_(length), parts_(fft_parts(context, length)),
      pass_(fft_kernel(context, file, name, lanes, length, parts_)),
      roots_(runtime::cached_array(context, runtime::TableKey("sino.fft.roots", length),
                                   [&] { return fft_roots(length); })) {}

std::vector<std::size_t> FftPass::frequencies() const {
    const std::size_t count = length_ / parts_;
    const std::size_t power = power_of_two_in(count);
    std::vector<std::size_t> all(length_);
    for (std::size_t index = 0; index < length_; ++index) {
        const std::size_t place = index % count;
        all[index] = index / count +
                     parts_ * (place / power + count / power * bit_reversed(place % power, power));
    }
    return all;
}

Array FftPass::places(const Context& context) const {
    return runtime::cached_array(
        context, runtime::TableKey("sino.fft.places", length_, parts_), [&] {
            const std::vector<std::size_t> all = frequencies();
            HostArray table(DType::i32, {length_ / parts_});
            for (std::size_t place = 0; place < table.size(); ++place) {
                table.values<std::int32_t>()[all[place] / parts_] = as_int(place);
            }
            return table;
        });
}

} // namespace powertrain::sino
