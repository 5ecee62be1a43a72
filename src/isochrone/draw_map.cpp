#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include <powertrain/access.hpp>

#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

using Rgba = std::array<std::uint8_t, 4>;

constexpr std::size_t preview_side = 512;
/// Lightness rises all the way, so the map also reads in grey.
constexpr std::array<std::array<double, 3>, 5> colour_ramp{
    {{30, 20, 80}, {45, 85, 150}, {35, 150, 140}, {120, 205, 90}, {250, 235, 60}}};

/// Seven rows of five dots each, from the top left. Here < and > stand for "at most" and "at
/// least".
constexpr std::string_view font_letters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ .,:-+=_()/%<>?";
constexpr std::array<std::uint64_t, font_letters.size()> font_dots{
    0x3a33ae62e, 0x11842108e, 0x3a213221f, 0x78217043e, 0x08ca97c42, 0x7e1e0862e, 0x3a10f462e,
    0x7c2221108, 0x3a317462e, 0x3a317842e, 0x3a31fc631, 0x7a31f463e, 0x3e108420f, 0x7a318c63e,
    0x7e10f421f, 0x7e10f4210, 0x3e109c62f, 0x4631fc631, 0x38842108e, 0x04210862e, 0x4654c5251,
    0x42108421f, 0x4775ac631, 0x4739ace71, 0x3a318c62e, 0x7a31f4210, 0x3a318d64d, 0x7a31f4a31,
    0x3e107043e, 0x7c8421084, 0x46318c62e, 0x46318a944, 0x4631ad771, 0x462a22a31, 0x462a21084,
    0x7c222221f, 0x000000000, 0x00000018c, 0x000003088, 0x018c03180, 0x000070000, 0x0084f9080,
    0x001f07c00, 0x00000001f, 0x088842082, 0x208210888, 0x042222210, 0x672222273, 0x08882080e,
    0x20822200e, 0x3a2111004};

struct ShownRange {
    double low = 0;
    double high = 0;
    /// Some values lie beyond that end.
    bool cut_below = false;
    bool cut_above = false;
};

ShownRange shown_range(std::span<const float> values) {
    std::vector<float> finite;
    std::copy_if(values.begin(), values.end(), std::back_inserter(finite),
                 [](float value) { return std::isfinite(value); });
    if (finite.empty()) {
        return {};
    }
    const auto ranked = [&](std::size_t rank) {
        std::nth_element(finite.begin(), finite.begin() + static_cast<std::ptrdiff_t>(rank),
                         finite.end());
        return finite[rank];
    };
    const std::size_t last = finite.size() - 1;
    // Where nearly all values are one and the same, the few others are what there is to see.
    const std::size_t cut = ranked(last / 50) < ranked(last - last / 50) ? last / 50 : 0;
    const float low = ranked(cut);
    const float high = ranked(last - cut);
    return {low, high, ranked(0) < low, ranked(last) > high};
}

Rgba ramp_colour(double share) {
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

Rgba colour_of(float value, const ShownRange& range) {
    return std::isnan(value) ? Rgba{}
                             : ramp_colour(value <= range.low ? 0
                                           : value >= range.high
                                               ? 1
                                               : (value - range.low) / (range.high - range.low));
}

/// With the digits that tell it from the other labels.
std::string legend_label(double value, const ShownRange& range) {
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const double spread = range.high > range.low ? range.high - range.low : std::max(size, 1.0);
    const int decimals = 2 - static_cast<int>(std::floor(std::log10(spread)));
    if (size < 1e7 && decimals <= 6) {
        return fixed(value, std::max(decimals, 0));
    }
    std::array<char, 32> text{};
    return {text.data(),
            std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 4).ptr};
}

/// A picture, painted in square dots.
struct MapCanvas {
    MutableHostView pixels;
    std::size_t dot;

    [[nodiscard]] std::size_t width() const { return pixels.extent(1) / dot; }

    void paint(std::size_t x, std::size_t y, Rgba colour) const {
        for (std::size_t row = y * dot; x < width() && row < (y + 1) * dot; ++row) {
            auto* const first =
                static_cast<Rgba*>(pixels.data()) + row * pixels.extent(1) + x * dot;
            std::fill(first, first + dot, colour);
        }
    }

    void write(std::size_t x, std::size_t y, std::string_view text) const {
        for (const char letter : text) {
            if ((letter & 0xc0) == 0x80) {
                continue; // The rest of a character of UTF-8.
            }
            const char capital =
                letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
            const std::uint64_t dots =
                font_dots[std::min(font_letters.find(capital), font_letters.size() - 1)];
            for (std::size_t at = 0; at < 35; ++at) {
                if ((dots >> (34 - at) & 1U) != 0) {
                    paint(x + at % 5, y + at / 5, {30, 30, 30, 255});
                }
            }
            x += 6;
        }
    }
};

// In dots.
constexpr std::size_t legend_height = 39;
constexpr std::size_t legend_margin = 5;
constexpr std::size_t least_legend_width = 220;

void draw_legend(const MapCanvas& canvas, const std::string& title, const ShownRange& range) {
    std::memset(canvas.pixels.data(), 255, canvas.pixels.bytes());
    canvas.write(legend_margin, 4, title);
    const std::size_t length = canvas.width() - 2 * legend_margin;
    for (std::size_t x = 0; x < length; ++x) {
        const bool tick = x == 0 || x == length / 2 || x == length - 1;
        for (std::size_t y = 15; y < (tick ? 26 : 23); ++y) {
            canvas.paint(legend_margin + x, y,
                         y < 23
                             ? ramp_colour(static_cast<double>(x) / static_cast<double>(length - 1))
                             : Rgba{30, 30, 30, 255});
        }
    }
    const std::string middle = legend_label((range.low + range.high) / 2, range);
    const std::string high = (range.cut_above ? ">" : "") + legend_label(range.high, range);
    canvas.write(legend_margin, 28, (range.cut_below ? "<" : "") + legend_label(range.low, range));
    canvas.write(canvas.width() / 2 - 3 * middle.size(), 28, middle);
    canvas.write(legend_margin + length + 1 - 6 * high.size(), 28, high);
}

} // namespace

HostArray draw_map(const HostView& band, const std::string& title) {
    require(band.rank() == 2 && band.size() > 0, "isochrone: a map is (H, W), not ", band.shape());
    const HostArray dense = HostArray::copy_of(band, DType::f32);
    const std::span<const float> values = dense.values<float>();
    const ShownRange range = shown_range(values);
    const std::size_t zoom =
        std::max<std::size_t>(preview_side / std::max(band.extent(0), band.extent(1)), 1);
    const std::size_t rows = band.extent(0) * zoom;
    const std::size_t dot = std::max<std::size_t>(band.extent(1) / 400, 2);
    const std::size_t columns = std::max(
        band.extent(1) * zoom, dot * std::clamp<std::size_t>(6 * title.size() + 2 * legend_margin,
                                                             least_legend_width, 400));
    HostArray picture = HostArray::zeros(DType::u8, {rows + legend_height * dot, columns, 4});
    const MapCanvas map{picture, zoom};
    const std::size_t left = (map.width() - band.extent(1)) / 2;
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
        map.paint(left + cell % band.extent(1), cell / band.extent(1),
                  colour_of(values[cell], range));
    }
    draw_legend({picture.slice(0, rows, picture.extent(0)), dot}, title, range);
    return picture;
}

} // namespace powertrain::isochrone
