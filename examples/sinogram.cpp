// Reconstructs a rod from the counts of a simulated detector.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <vector>

#include <powertrain/sinogram.hpp>

int main() {
    namespace sino = powertrain::sino;
    constexpr int angles = 180;
    constexpr int columns = 128;

    // The rod attenuates by 0.02 per pixel, and stands 20 pixels from an axis at column 66.5.
    std::vector<std::uint16_t> counts;
    for (int angle = 0; angle < angles; ++angle) {
        const double centre = 66.5 + 20 * std::cos(angle * std::numbers::pi / angles);
        for (int x = 0; x < columns; ++x) {
            const double chord = 2 * std::sqrt(std::max(0.0, 900 - (x - centre) * (x - centre)));
            counts.push_back(static_cast<std::uint16_t>(50000 * std::exp(-0.02 * chord)));
        }
    }

    const powertrain::Context context;
    const auto radios = context.upload(counts, {angles, 1, columns});
    const auto flat = context.upload(std::vector<std::uint16_t>(columns, 50000), {1, columns});

    const auto sinograms = sino::correct(context, radios, flat).swap_axes(0, 1); // A view.
    const double axis = sino::find_axis(context, sinograms);
    const auto slices = sino::fbp(context, sinograms, {.axis = axis}).download();

    const float in_the_rod = slices.values<float>()[64 * columns + 84];
    std::printf("axis %.2f, attenuation %.4f\n", axis, in_the_rod);
    return std::abs(axis - 66.5) <= 0.25 && std::abs(in_the_rod - 0.02) < 1e-4 ? 0 : 1;
}
