#include "support/testing.hpp"

#include <powertrain/resize.hpp>

#include "cuda/resize.hpp"

namespace powertrain::test {

TEST_CASE("resize agrees with the CUDA original, live" * doctest::test_suite("resize")) {
    if (!needs_cuda()) {
        return;
    }
    for (const Size source : {Size{810, 1080}, Size{500, 375}, Size{1920, 1080}, Size{1, 1}}) {
        const HostArray frames = random_array(DType::u8, {2, source.height, source.width, 3}, 1);
        const Size size{641, 672};
        cuda::OriginalResize original(frames.values<std::uint8_t>().data(), 2, source, size);
        original.run();
        const HostArray want(DType::f32, {2, size.height, size.width, 3});
        original.download(want.values<float>().data());
        // nvcc fuses multiplications and additions.
        CHECK(mismatch(resize(context(), context().upload(frames), {size}).download(), want,
                       {.absolute = 1e-4}) == "");
    }
}

} // namespace powertrain::test
