#include <powertrain/imaging.hpp>
#include <vector>

int main() {
    const powertrain::Context context; // POWERTRAIN_DEVICE, else the best device
    const std::vector<std::uint8_t> pixels(2 * 1080 * 1440 * 3, 255);
    const auto frames = context.upload(pixels, {2, 1080, 1440, 3});
    const auto tensor = powertrain::resize(context, frames, powertrain::yolo_preset({640, 640}));
    const auto host = tensor.download(); // f32 (2, 3, 640, 640); the first call that waits
    return host.values<float>()[320 * 640] == 1 ? 0 : 1;
}
