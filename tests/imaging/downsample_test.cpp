#include <cfloat>
#include <cmath>

#include "imaging/raster_testing.hpp"
#include "reference/downsample.hpp"

namespace powertrain::test {
namespace {

void check_pyramid(const HostArray& image, const DownsampleOptions& options) {
    CAPTURE(to_string(image.shape()));
    const std::vector<Array> levels =
        pyramid(context(), context().upload(image),
                {1, options.rounding, options.nodata, options.reduction});
    for (std::size_t level = 1; level < levels.size(); ++level) {
        CHECK(mismatch(levels[level].download(),
                       reference::downsample(levels[level - 1].download(), options),
                       {.relative = is_floating(image.dtype()) ? 2e-7 : 0}) == "");
    }
}

} // namespace

TEST_SUITE("raster") {

    TEST_CASE("every level of a pyramid is the reference's downsample of the one before") {
        Random random(11);
        for (std::uint64_t seed = 0; seed < 24; ++seed) {
            const std::size_t height = random.between(1, seed % 3 == 0 ? 4 : 70);
            const std::size_t width = random.between(1, seed % 4 == 0 ? 4 : 150) | 1U;
            const auto rounding = seed % 2 == 0 ? MeanRounding::nearest : MeanRounding::truncate;
            check_pyramid(random_array(DType::u8, {height, width}, seed), {rounding});
            check_pyramid(random_array(DType::u8, {height, width * 16}, seed), {rounding});
            check_pyramid(random_array(DType::u8, {2, height, width, 3}, seed), {rounding});
            check_pyramid(random_array(DType::u16, {height, width, 4}, seed), {rounding});
            check_pyramid(random_array(DType::i16, {height, width}, seed, -4, 3), {rounding, -1});
            check_pyramid(random_array(DType::f32, {height, width, 2}, seed, -1, 1),
                          {.nodata = NAN});
            check_pyramid(few_values(DType::f32, {2, height, width, 7}, seed), {rounding, 3});
            check_pyramid(few_values(DType::u8, {height, width, 3}, seed), {rounding, 3});
            check_pyramid(few_values(DType::u8, {height, width}, seed),
                          {rounding, 3, Reduction::mode});
        }
        check_pyramid(random_array(DType::u8, {19, 70'001}, 1), {});
    }

    TEST_CASE("downsample rounds, and weighs an odd edge, as documented") {
        using Bytes = std::vector<std::uint8_t>;
        const HostArray block = image_of({2, 2}, Bytes{1, 2, 2, 2});
        CHECK(mismatch(halved(block), image_of({1, 1}, Bytes{2})) == "");
        CHECK(mismatch(halved(block, {MeanRounding::truncate}), image_of({1, 1}, Bytes{1})) == "");
        CHECK(mismatch(halved(image_of({1, 5}, Bytes{10, 20, 30, 40, 50})),
                       image_of({1, 3}, Bytes{15, 35, 50})) == "");
        CHECK(mismatch(halved(image_of({2, 4}, Bytes{1, 5, 4, 2, 5, 6, 2, 4}),
                              {.nodata = 3, .reduction = Reduction::mode}),
                       image_of({1, 2}, Bytes{5, 4})) == "");
        const HostArray below_sea = image_of<std::int16_t>({1, 2}, {-3, -4});
        CHECK(halved(below_sea, {.nodata = 0}).values<std::int16_t>()[0] == -3);
        CHECK(halved(below_sea, {MeanRounding::truncate, 0}).values<std::int16_t>()[0] == -4);
    }

    TEST_CASE("means of floats are finite, survive cancellation and keep off nodata") {
        const auto mean = [](const std::vector<float>& block, double nodata) {
            return halved(image_of({2, 2}, block), {.nodata = nodata}).values<float>()[0];
        };
        CHECK(mean({3e38F, 3e38F, 3e38F, 3e38F}, 0) == 3e38F);
        CHECK(mean({FLT_MAX, FLT_MAX, FLT_MAX, 0}, 0) == FLT_MAX);
        CHECK(mean({1e8F, 1, -1e8F, 1}, 0) == 0.5F);
        CHECK(mean({INFINITY, 1, 2, 3}, 0) == INFINITY);
        CHECK(std::isnan(mean({NAN, 1, 2, 3}, 0)));
        CHECK(mean({NAN, 1, 2, 3}, NAN) == 2);
        CHECK(mean({-1, 1, -2, 2}, 0) == FLT_MIN);
        CHECK(mean({-1, -3, -1, -3}, -2) == std::nextafter(-2.0F, -3.0F));
    }

    TEST_CASE("one band's nodata does not leak into another's overview (GDAL 3913)") {
        const HostArray bands =
            image_of<float>({2, 2, 2}, {0.5, -10000, 1, 1, 2.5, 2.5, -10000, 0.5});
        CHECK(mismatch(halved(bands, {.nodata = -10000}),
                       image_of<float>({1, 1, 2}, {4.0F / 3, 4.0F / 3})) == "");
    }

    TEST_CASE("nodata does not drift in overviews (GDAL 8187)") {
        const HostArray block = image_of({2, 2}, std::vector(4, 1.70141e38F));
        CHECK(halved(block, {.nodata = 1.70141e38}).values<float>()[0] == 1.70141e38F);
    }

    TEST_CASE("a pyramid stops at its minimum size") {
        CHECK(pyramid_shapes({2048, 2048}) ==
              std::vector<Shape>{{2048, 2048}, {1024, 1024}, {512, 512}});
        CHECK(pyramid_shapes({1500, 4001}) ==
              std::vector<Shape>{{1500, 4001}, {750, 2001}, {375, 1001}});
        CHECK(pyramid_shapes({718, 791, 3}).size() == 1);
        CHECK(pyramid_shapes({3, 2}, {.min_size = 1}) ==
              std::vector<Shape>{{3, 2}, {2, 1}, {1, 1}});
    }

    TEST_CASE("downsample reads and writes views, and touches nothing round them") {
        const HostArray image = random_array(DType::u8, {45, 99, 3}, 3);
        const Array source = context().upload(image);
        for (std::size_t left = 0; left < 5; ++left) {
            const Array canvas = context().zeros(DType::u8, {24, 55, 3});
            downsample_into(context(), source.slice(0, 1, 42).slice(1, left, left + 91),
                            canvas.slice(0, 2, 23).slice(1, left, left + 46));
            const HostArray want = HostArray::zeros(DType::u8, canvas.shape());
            copy_into(reference::downsample(
                          HostArray::copy_of(image.slice(0, 1, 42).slice(1, left, left + 91))),
                      want.slice(0, 2, 23).slice(1, left, left + 46));
            CHECK(mismatch(canvas.download(), want) == "");
        }
        const Array transposed = context().empty(DType::u8, {23, 50}).swap_axes(0, 1);
        downsample_into(context(), source.select(2, 1).swap_axes(0, 1), transposed);
        CHECK(mismatch(transposed.download(), reference::downsample(HostArray::copy_of(
                                                  image.select(2, 1).swap_axes(0, 1)))) == "");
    }

    TEST_CASE("downsample and pyramid name what they refuse") {
        const Array image = context().zeros(DType::u8, {4, 4});
        const auto refusal = [](const Array& input, const DownsampleOptions& options = {}) {
            return error_of([&] { downsample(context(), input, options); });
        };
        CHECK(contains(refusal(image, {.nodata = 256}), "u8 cannot hold the nodata value 256"));
        CHECK(contains(refusal(image, {.nodata = 0.5}), "cannot hold"));
        CHECK(contains(refusal(image, {.nodata = NAN}), "cannot hold"));
        CHECK(contains(refusal(image.reshape({16})), "expected an image"));
        CHECK(contains(refusal(image.slice(0, 0, 0)), "is empty"));
        CHECK(contains(refusal(context().zeros(DType::i32, {4, 4})), "got i32"));
        CHECK(contains(error_of([&] { downsample_into(context(), image, image); }), "(2, 2)"));
        CHECK(contains(error_of([&] {
                           downsample_into(context(), image, image.slice(0, 0, 2).slice(1, 0, 2));
                       }),
                       "overlaps"));
        CHECK(contains(error_of([] { pyramid_shapes({4, 4}, {.min_size = 0}); }), "at least 1"));
        CHECK(contains(error_of([] { downsample_shape({1, (1 << 24) + 1}); }), "limit"));
    }

    TEST_CASE("a warm pyramid allocates nothing") {
        const std::vector<Array> levels =
            pyramid(context(), context().zeros(DType::u8, {65, 99, 7}), {.min_size = 4});
        const auto again = [&] {
            pyramid_into(context(), levels[0], std::span(levels).subspan(1));
        };
        again();
        const std::size_t buffers = context().memory_usage().allocations;
        CHECK(host_allocations(again) == 0);
        CHECK(context().memory_usage().allocations == buffers);
    }
}

} // namespace powertrain::test
