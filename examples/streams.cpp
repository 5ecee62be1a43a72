#include <algorithm>
#include <cstdio>

#include <powertrain/raster.hpp>

int main() {
    using namespace powertrain;
    // An image that is never in memory as a whole: each part is made when the driver asks for it.
    const Reader grey(DType::u8, {8000, 8000}, [](const Shape&, const MutableHostView& part) {
        std::fill_n(static_cast<std::uint8_t*>(part.data()), part.size(), 128);
    });
    const HostArray half(DType::u8, downsample_shape(grey.shape()));
    downsample_into(Context(), grey, half);

    const auto count = std::ranges::count(half.values<std::uint8_t>(), 128);
    std::printf("%td grey pixels\n", count);
    return count == 16'000'000 ? 0 : 1;
}
