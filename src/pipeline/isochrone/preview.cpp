#include "pipeline/isochrone/preview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <utility>
#include <vector>

namespace powertrain::isochrone {
namespace {

using Rgba = std::array<std::uint8_t, 4>;

constexpr std::size_t preview_side = 512;
/// Lightness rises all the way, so the map also reads in grey.
constexpr std::array<std::array<double, 3>, 5> colour_ramp{
    {{30, 20, 80}, {45, 85, 150}, {35, 150, 140}, {120, 205, 90}, {250, 235, 60}}};

std::pair<double, double> shown_range(std::span<const float> values) {
    std::vector<float> finite;
    std::copy_if(values.begin(), values.end(), std::back_inserter(finite),
                 [](float value) { return std::isfinite(value); });
    if (finite.empty()) {
        return {0, 0};
    }
    const auto ranked = [&](std::size_t rank) {
        std::nth_element(finite.begin(), finite.begin() + static_cast<std::ptrdiff_t>(rank),
                         finite.end());
        return finite[rank];
    };
    const std::size_t last = finite.size() - 1;
    // Where nearly all values are one and the same, the few others are what there is to see.
    const std::size_t cut = ranked(last / 50) < ranked(last - last / 50) ? last / 50 : 0;
    return {ranked(cut), ranked(last - cut)};
}

Rgba colour_of(float value, double low, double high) {
    if (std::isnan(value)) {
        return {};
    }
    const double share = value <= low ? 0 : value >= high ? 1 : (value - low) / (high - low);
    const double position = share * (colour_ramp.size() - 1);
    const std::size_t step = std::min(static_cast<std::size_t>(position), colour_ramp.size() - 2);
    Rgba colour{0, 0, 0, 255};
    for (std::size_t channel = 0; channel < 3; ++channel) {
        colour[channel] = static_cast<std::uint8_t>(
            std::lerp(colour_ramp[step][channel], colour_ramp[step + 1][channel],
                      position - static_cast<double>(step)));
    }
    return colour;
}

} // namespace

HostArray colour_map(const HostView& band) {
    const HostArray dense = HostArray::copy_of(band);
    const std::span<const float> values = dense.values<float>();
    const auto [low, high] = shown_range(values);
    const std::size_t width = band.extent(1);
    const std::size_t zoom =
        std::max<std::size_t>(preview_side / std::max(band.extent(0), width), 1);
    HostArray picture(DType::u8, {band.extent(0) * zoom, width * zoom, 4});
    std::uint8_t* pixel = picture.values<std::uint8_t>().data();
    for (std::size_t y = 0; y < picture.extent(0); ++y) {
        for (std::size_t x = 0; x < picture.extent(1); ++x, pixel += 4) {
            std::memcpy(pixel, colour_of(values[y / zoom * width + x / zoom], low, high).data(), 4);
        }
    }
    return picture;
}

} // namespace powertrain::isochrone
