#include "cuda/raster.hpp"
#include "imaging/raster_testing.hpp"

namespace powertrain::test {
namespace {

HostArray result_of_original(const cuda::RasterOriginal& original, const Shape& shape) {
    HostArray result(DType::u8, shape);
    original.run();
    original.download(result.values<std::uint8_t>().data());
    return result;
}

} // namespace

TEST_SUITE("raster") {

    TEST_CASE("a truncating pyramid equals the CUDA original's") {
        if (!needs_cuda()) {
            return;
        }
        const HostArray image = random_array(DType::u8, {1200, 2000}, 1);
        const std::vector<Array> levels =
            pyramid(context(), context().upload(image), {125, MeanRounding::truncate});
        REQUIRE(levels.size() == 5);
        for (std::size_t level = 1; level < levels.size(); ++level) {
            const auto original = cuda::original_pyramid(image.values<std::uint8_t>().data(),
                                                         {2000, 1200}, level, level % 2 == 0);
            CHECK(mismatch(levels[level].download(),
                           result_of_original(original, levels[level].shape())) == "");
        }
    }

    TEST_CASE("scatter equals the CUDA original, but for its races") {
        if (!needs_cuda()) {
            return;
        }
        // Pixels that collide are neighbours, which in this ramp differ by at most 2. Holes are 0.
        const HostArray ramp(DType::u8, {90, 120});
        for (std::size_t index = 0; index < ramp.size(); ++index) {
            ramp.values<std::uint8_t>()[index] =
                static_cast<std::uint8_t>(20 + index / 120 + index % 120);
        }
        for (const double angle : {0.0, 0.34, -2.1}) {
            const TransformOptions options{.angle = angle, .interpolation = Sampling::scatter};
            const HostArray ours = turned(ramp, options);
            const HostArray theirs = result_of_original(
                cuda::original_transform(ramp.values<std::uint8_t>().data(), {120, 90}, angle,
                                         transform_placement({120, 90}, options)),
                ours.shape());
            // The card's sine may differ from ours in the last place.
            CHECK(mismatch(ours, theirs, {.absolute = 2, .share = 0.999}) == "");
            CHECK(mismatch(ours, theirs, {.share = 0.9}) == "");
        }
    }
}

} // namespace powertrain::test
