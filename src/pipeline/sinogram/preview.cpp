#include "pipeline/sinogram/preview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "support/arithmetic.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t glyph_height = 5;
/// Three columns and a gap.
constexpr std::size_t glyph_width = 4;

/// Each octal digit is one row of three pixels, from the top.
unsigned glyph_of(char character) {
    constexpr std::array<unsigned, 10> digits{075557, 026227, 071747, 071717, 055711,
                                              074717, 074757, 071111, 075757, 075717};
    if (character >= '0' && character <= '9') {
        return digits[static_cast<std::size_t>(character - '0')];
    }
    return character == '.' ? 000002 : 000700;
}

void draw_label(const MutableHostView& band, const std::string& text, std::size_t zoom) {
    const std::size_t width = std::min(band.extent(1), text.size() * glyph_width * zoom);
    for (std::size_t y = 0; y < glyph_height * zoom; ++y) {
        const auto pixels = band.select(0, y).values<std::uint8_t>();
        for (std::size_t x = 0; x < width; ++x) {
            const unsigned row = glyph_of(text[x / zoom / glyph_width]) >> 3 * (4 - y / zoom) & 7U;
            pixels[x] = (row & 4U >> (x / zoom % glyph_width)) != 0 ? 255 : 0;
        }
    }
}

} // namespace

HostArray grey_picture(const HostView& values) {
    const auto all = values.values<float>();
    std::vector<float> sample;
    for (std::size_t index = 0; index < all.size(); index += (all.size() >> 18U) | 1U) {
        if (std::isfinite(all[index])) {
            sample.push_back(all[index]);
        }
    }
    std::sort(sample.begin(), sample.end());
    const std::size_t clipped = sample.size() / 500;
    const float black = sample.empty() ? 0 : sample[clipped];
    const float white = sample.empty() ? 0 : sample[sample.size() - 1 - clipped];
    HostArray picture(DType::u8, values.shape());
    std::transform(all.begin(), all.end(), picture.values<std::uint8_t>().begin(),
                   [&](float value) {
                       const float level = (value - black) / (white - black) * 256;
                       return static_cast<std::uint8_t>(level > 0 ? std::min(level, 255.0F) : 0);
                   });
    return picture;
}

HostArray labelled_sheet(const HostView& tiles, const std::vector<std::string>& labels) {
    const std::size_t size = tiles.extent(1);
    const std::size_t zoom = std::max<std::size_t>(size / 100, 2);
    const std::size_t band = (glyph_height + 2) * zoom;
    const std::size_t cell_width = std::max(size, 8 * glyph_width * zoom) + zoom;
    const std::size_t cell_height = band + size;
    const auto across = static_cast<std::size_t>(std::ceil(std::sqrt(labels.size())));
    HostArray sheet = HostArray::zeros(
        DType::u8, {ceil_div(labels.size(), across) * cell_height, across * cell_width - zoom});
    for (std::size_t index = 0; index < labels.size(); ++index) {
        const std::size_t top = index / across * cell_height;
        const std::size_t left = index % across * cell_width;
        const MutableHostView cell =
            sheet.slice(0, top, top + cell_height).slice(1, left, left + cell_width - zoom);
        draw_label(cell.slice(0, zoom, band).slice(1, zoom, cell.extent(1)), labels[index], zoom);
        copy_into(tiles.select(0, index), cell.slice(0, band, cell_height).slice(1, 0, size));
    }
    return sheet;
}

} // namespace powertrain::io
