#include <cstdio>
#include <powertrain/imaging.hpp>
#include <vector>

int main() {
    const powertrain::Context context; // POWERTRAIN_DEVICE, else the best device
    const auto image = context.upload(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}, {2, 4});
    const auto half = powertrain::downsample(context, image).download();
    std::printf("%g %g\n", half.values<float>()[0], half.values<float>()[1]); // 3.5 5.5
    return half.values<float>()[0] == 3.5F ? 0 : 1;
}
