#include "imaging/raster_testing.hpp"
#include "reference/downsample.hpp"

namespace powertrain::test {
namespace {

constexpr std::size_t large_width = 65'541;
constexpr std::size_t marked_rows = 64;

/// Just past 2^31 and 2^32 pixels.
constexpr std::array<std::size_t, 2> large_heights{32'768 + 128, 65'536 + 128};

/// Zeros, but for `mark` in the last rows, where an offset that wrapped would not find it.
Array marked_image(std::size_t height, const HostArray& mark) {
    Array image = context().zeros(DType::u8, {height, large_width});
    image.slice(0, height - marked_rows, height).upload(mark);
    return image;
}

HostArray last_rows(const Array& image, std::size_t rows) {
    return image.slice(0, image.extent(0) - rows, image.extent(0)).download();
}

} // namespace

TEST_SUITE("large" * doctest::skip()) {

    TEST_CASE("a pyramid past 2^31 and 2^32 pixels") {
        for (const std::size_t height : large_heights) {
            HostArray want = random_array(DType::u8, {marked_rows, large_width}, height);
            const std::vector<Array> levels =
                pyramid(context(), marked_image(height, want), {2048});
            REQUIRE(levels.size() == 6);
            for (const Array& level : levels) {
                CHECK(mismatch(last_rows(level, want.extent(0)), want) == "");
                want = reference::downsample(want);
            }
        }
    }

    TEST_CASE("a transform past 2^31 and 2^32 pixels") {
        for (const std::size_t height : large_heights) {
            const HostArray mark = random_array(DType::u8, {marked_rows, large_width}, height);
            const Array image = marked_image(height, mark);
            for (const Sampling interpolation :
                 {Sampling::linear, Sampling::nearest, Sampling::scatter}) {
                const Array moved = transform(
                    context(), image,
                    {.translate = {3, 0}, .canvas = Canvas::same, .interpolation = interpolation});
                CHECK(mismatch(last_rows(moved, marked_rows).slice(1, 3, large_width),
                               mark.slice(1, 0, large_width - 3)) == "");
            }
        }
    }
}

} // namespace powertrain::test
