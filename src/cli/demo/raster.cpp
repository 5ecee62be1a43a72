#include "cli/demo/demos.hpp"

#include <cmath>
#include <cstdint>

#include <powertrain/io/picture.hpp>
#include <powertrain/raster.hpp>

namespace powertrain::cli {
namespace {

/// Hills as contour bands, under a map grid.
HostArray contour_map(Size size) {
    HostArray map(DType::u8, {size.height, size.width});
    std::uint8_t* sample = map.values<std::uint8_t>().data();
    for (std::size_t row = 0; row < size.height; ++row) {
        for (std::size_t column = 0; column < size.width; ++column) {
            const float x = static_cast<float>(column) / 170;
            const float y = static_cast<float>(row) / 170;
            const float height = std::sin(x + std::cos(y * 0.8F)) + std::cos(y * 1.3F - x * 0.4F);
            const bool on_grid = row % 128 < 2 || column % 128 < 2;
            *sample++ =
                on_grid ? 255 : static_cast<std::uint8_t>(140 + 15 * std::floor(3 * height));
        }
    }
    return map;
}

} // namespace

void demo_raster(const Demo& demo) {
    const Context& context = demo.context;
    const Array map = context.upload(contour_map({1536, 1024}));
    const TransformOptions turn{.angle = 0.34};
    const Array turned = transform(context, map, turn);
    demo.time("transform: a map of 1536x1024 turned by 0.34 rad",
              [&] { transform_into(context, map, turned, turn); });
    const std::vector<Array> levels = pyramid(context, turned, {.min_size = 64});
    const std::span overviews = std::span(levels).subspan(1);
    demo.time("pyramid: four overviews of that", [&] { pyramid_into(context, turned, overviews); });

    // Level 0 on the left, the others down its right side.
    const std::size_t width = turned.extent(1);
    const HostArray sheet =
        HostArray::zeros(DType::u8, {turned.extent(0), width + levels[1].extent(1)});
    turned.download_into(sheet.slice(1, 0, width));
    std::size_t top = 0;
    for (const Array& level : overviews) {
        level.download_into(
            sheet.slice(0, top, top + level.extent(0)).slice(1, width, width + level.extent(1)));
        top += level.extent(0);
    }
    io::write_picture(demo.result("raster-pyramid.png", "the turned map and its overviews"), sheet);
}

} // namespace powertrain::cli
