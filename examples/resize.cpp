#include <cstdint>
#include <cstdio>
#include <vector>

#include <powertrain/resize.hpp>

namespace pt = powertrain;

int main() {
    const pt::Context context;
    const std::vector<std::uint8_t> landscape(375 * 500 * 3, 255);
    const std::vector<std::uint8_t> portrait(1080 * 810 * 3, 255);
    const std::vector<pt::HostView> pictures{{landscape, {375, 500, 3}},
                                             {portrait, {1080, 810, 3}}};

    // One launch makes the (2, 3, 640, 640) tensor, which stays on the device.
    const pt::ResizeOptions options = pt::yolo_preset({640, 640});
    const pt::Array tensor =
        pt::resize_batch(context, pt::upload_pictures(context, pictures), options);

    // A detection in the second picture, in that picture's own pixels.
    const pt::Placement placement = pt::resize_placement({810, 1080}, options);
    const pt::Box box = pt::box_to_source(placement, {80, 0, 320, 320});
    std::printf("box from (%.0f, %.0f) to (%.0f, %.0f)\n", box.left, box.top, box.right,
                box.bottom);

    const pt::HostArray row = tensor.select(0, 1).select(0, 0).select(0, 0).download();
    const auto red = row.values<float>();
    return red[placement.left - 1] < 0.5F && red[placement.left] > 0.99F ? 0 : 1;
}
