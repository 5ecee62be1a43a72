// Turns an elevation model on the device and builds its pyramid, leaving the sea out of both.
#include <cstdint>
#include <cstdio>
#include <vector>

#include <powertrain/raster.hpp>

int main() {
    constexpr std::int16_t sea = -9999;
    constexpr std::int16_t plateau = 350;
    std::vector<std::int16_t> heights(600 * 800, sea);
    for (std::size_t y = 100; y < 500; ++y) {
        for (std::size_t x = 150; x < 650; ++x) {
            heights[y * 800 + x] = plateau;
        }
    }

    const powertrain::Context context;
    const auto model = context.upload(heights, {600, 800});
    const auto turned = powertrain::transform(context, model, {.angle = 0.34, .nodata = sea});
    const auto levels = powertrain::pyramid(context, turned, {.min_size = 100, .nodata = sea});

    // Had the sea been blended in, the coast would have heights in between.
    std::size_t blended = 0;
    for (const powertrain::Array& level : levels) {
        const powertrain::HostArray host = level.download();
        for (const std::int16_t height : host.values<std::int16_t>()) {
            blended += height != sea && height != plateau ? 1 : 0;
        }
        std::printf("%zux%zu\n", level.extent(1), level.extent(0));
    }
    return levels.size() == 4 && blended == 0 ? 0 : 1;
}
