#include "cli/demo/demos.hpp"

#include <cmath>
#include <cstdint>

#include <powertrain/io/picture.hpp>
#include <powertrain/resize.hpp>

namespace powertrain::cli {
namespace {

/// Rings that get finer towards the edge, on a colour ramp: aliasing shows as false rings.
HostArray zone_plate(Size size) {
    HostArray picture(DType::u8, {size.height, size.width, 3});
    auto* sample = static_cast<std::uint8_t*>(picture.data());
    const auto width = static_cast<float>(size.width);
    const auto height = static_cast<float>(size.height);
    for (std::size_t row = 0; row < size.height; ++row) {
        for (std::size_t column = 0; column < size.width; ++column) {
            const float x = static_cast<float>(column) - width / 2;
            const float y = static_cast<float>(row) - height / 2;
            const float ring = 127.5F + 127.5F * std::cos((x * x + y * y) * 1.5F / width);
            *sample++ = static_cast<std::uint8_t>(ring * (0.7F + 0.6F * x / width));
            *sample++ = static_cast<std::uint8_t>(ring * (0.7F + 0.6F * y / height));
            *sample++ = static_cast<std::uint8_t>(ring * (0.7F - 0.6F * x / width));
        }
    }
    return picture;
}

} // namespace

void demo_resize(const Demo& demo) {
    const Context& context = demo.context;
    const std::vector<HostArray> pictures{zone_plate({1440, 1080}), zone_plate({810, 1080}),
                                          zone_plate({500, 375})};
    const std::vector<Array> batch =
        upload_pictures(context, std::vector<HostView>(pictures.begin(), pictures.end()));

    ResizeOptions options = yolo_preset({640, 640});
    const Array tensor = context.empty(options.dtype, resize_batch_shape(batch, options));
    demo.time("resize: 3 pictures of mixed sizes to a YOLO tensor of 640x640",
              [&] { resize_batch_into(context, batch, tensor, options); });

    // NCHW to HNWC puts the pictures side by side.
    const HostArray sheet =
        HostArray::copy_of(tensor.download().swap_axes(1, 2).swap_axes(2, 3).swap_axes(0, 1));
    io::write_picture(demo.result("resize-letterbox.png", "the tensor's three pictures"),
                      sheet.reshape({640, pictures.size() * 640, 3}));

    options = {.size = {480, 360}, .antialias = true, .dtype = DType::u8};
    const Array smooth = context.empty(options.dtype, resize_shape(batch[0].shape(), options));
    demo.time("resize: 1440x1080 to 480x360, antialiased",
              [&] { resize_into(context, batch[0], smooth, options); });
    io::write_picture(demo.result("resize-antialias.png", "the first one without its false rings"),
                      smooth.download());
}

} // namespace powertrain::cli
