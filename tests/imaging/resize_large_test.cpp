#include "support/testing.hpp"

#include <powertrain/resize.hpp>

#include "reference/resize.hpp"

namespace powertrain::test {

TEST_SUITE("large" * doctest::skip()) {

    TEST_CASE("resize takes batches past 2^31 and 2^32 elements") {
        constexpr std::size_t count = 1500;
        const Array frames = context().empty(DType::u8, {count, 1000, 1000, 3});
        const HostArray picture = random_array(DType::u8, {1000, 1000, 3}, 1);
        const std::vector<std::size_t> marked{count / 2, count - 1};
        for (const std::size_t index : marked) {
            frames.select(0, index).upload(picture);
        }
        for (const auto interpolation : {Interpolation::linear, Interpolation::area}) {
            const ResizeOptions options{
                .size = {999, 1001}, .interpolation = interpolation, .dtype = DType::u8};
            const HostArray want = reference::resize(picture, options);
            const reference::Tolerance tolerance = reference::resize_tolerance(DType::u8, options);
            const Array out = resize(context(), frames, options);
            for (const std::size_t index : marked) {
                CHECK(mismatch(out.select(0, index).download(), want, tolerance) == "");
            }
            const std::vector<Array> far_apart{frames.select(0, 0), frames.select(0, count - 1)};
            CHECK(mismatch(resize_batch(context(), far_apart, options).select(0, 1).download(),
                           want, tolerance) == "");
        }
    }

    TEST_CASE("resize takes one picture past 2^32 elements") {
        constexpr std::size_t side = 70'000;
        constexpr std::size_t corner = 512;
        const auto corner_of = [](const Array& array, std::size_t length) {
            const std::size_t end = array.extent(0);
            return array.slice(0, end - length, end).slice(1, end - length, end);
        };
        const Array picture = context().empty(DType::u8, {side, side});
        const HostArray block = random_array(DType::u8, {corner, corner}, 1);
        corner_of(picture, corner).upload(block);

        const Array same = resize(context(), picture, {.size = {side, side}, .dtype = DType::u8});
        CHECK(mismatch(corner_of(same, corner).download(), block) == "");
        ResizeOptions options{.size = {side / 8, side / 8}, .interpolation = Interpolation::area};
        const Array eighth = resize(context(), picture, options);
        options.size = {corner / 8, corner / 8};
        CHECK(mismatch(corner_of(eighth, corner / 8).download(),
                       reference::resize(block, options)) == "");
    }

} // TEST_SUITE

} // namespace powertrain::test
