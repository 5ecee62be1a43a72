#include <cstdio>
#include <vector>

#include <powertrain/context.hpp>

constexpr auto source = R"(
    kernel void threshold(global float* image, float level) {
        const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
        image[at] = image[at] >= level ? 1.0f : 0.0f;
    })";

int main() {
    const powertrain::Context context;
    const std::vector<float> pixels{0.1F, 0.7F, 0.4F, 0.9F, 0.5F, 0.2F};
    const powertrain::Array image = context.upload(pixels, {2, 3});

    context.program(source).kernel("threshold")({3, 2}, image, 0.5F);

    const powertrain::HostArray mask = image.download();
    float lit = 0;
    for (const float value : mask.values<float>()) {
        lit += value;
    }
    std::printf("%.0f of 6 pixels pass on %s\n", lit, context.device().name.c_str());
    return lit == 3 ? 0 : 1;
}
