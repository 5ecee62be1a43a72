#include <cmath>
#include <numbers>

#include "imaging/raster_testing.hpp"
#include "reference/transform.hpp"

namespace powertrain::test {
namespace {

constexpr double quarter_turn = std::numbers::pi / 2;

void check_transform(const HostArray& image, const TransformOptions& options) {
    CAPTURE(to_string(image.shape()));
    CAPTURE(options.angle);
    CHECK(error_of([&] {
              reference::require_transformed(turned(image, options),
                                             reference::transform(image, options), options);
          }) == "");
}

} // namespace

TEST_SUITE("raster") {

    TEST_CASE("transform agrees with the reference on random shapes, angles and canvases") {
        Random random(5);
        for (std::uint64_t seed = 0; seed < 18; ++seed) {
            const std::size_t height = random.between(1, seed % 4 == 0 ? 3 : 140);
            const std::size_t width = random.between(1, seed % 5 == 0 ? 3 : 200);
            TransformOptions options{
                .angle = random.uniform(-4, 4),
                .translate = {random.uniform(-20, 90), random.uniform(-20, 90)}};
            if (seed % 3 == 1) {
                options.canvas = Size{random.between(1, 200), random.between(1, 150)};
            }
            options.fill = 9;
            check_transform(random_array(DType::u8, {height, width}, seed), options);
            check_transform(random_array(DType::u8, {2, height, width, 3}, seed), options);
            check_transform(random_array(DType::f32, {height, width, 4}, seed), options);
            options.interpolation = Sampling::nearest;
            check_transform(random_array(DType::u16, {height, width, 3}, seed), options);
            options.interpolation = Sampling::scatter;
            check_transform(random_array(DType::u16, {2, height, width, 2}, seed), options);
            options.interpolation = Sampling::linear;
            options.nodata = 3;
            check_transform(few_values(DType::u16, {height, width, 2}, seed), options);
            options.fill.reset();
            check_transform(few_values(DType::f32, {height, width}, seed), options);
            check_transform(random_array(DType::i16, {height, width, 5}, seed, -900, 90), options);
            options.nodata = 0;
            check_transform(few_values(DType::u8, {height, width}, seed), options);
        }
    }

    TEST_CASE("transform agrees with the reference all round the circle, over several tiles") {
        const HostArray image = random_array(DType::u8, {270, 301}, 3);
        for (int degrees = 0; degrees < 360; degrees += 15) {
            const double angle = degrees * quarter_turn / 90 + 1e-3;
            check_transform(image, {.angle = angle});
            check_transform(image, {.angle = angle, .fill = 255, .nodata = 100});
        }
    }

    TEST_CASE("scatter equals the forward map where f32 is coarse") {
        const HostArray strip = random_array(DType::u16, {3, 3'000'000, 2}, 1);
        const double angle = 0.7;
        check_transform(strip,
                        {.angle = angle,
                         .translate = {-2'999'900 * std::cos(angle), -2'999'900 * std::sin(angle)},
                         .canvas = Size{90, 80},
                         .interpolation = Sampling::scatter});
    }

    TEST_CASE("a quarter turn leaves no black edge (imgaug 64)") {
        using Bytes = std::vector<std::uint8_t>;
        for (const Sampling interpolation : {Sampling::linear, Sampling::nearest}) {
            CHECK(mismatch(turned(image_of({2, 3}, Bytes{1, 2, 3, 4, 5, 6}),
                                  {.angle = quarter_turn, .interpolation = interpolation}),
                           image_of({3, 2}, Bytes{4, 1, 5, 2, 6, 3})) == "");
        }
    }

    TEST_CASE("four quarter turns give the image back, NaN and infinity included") {
        const HostArray image = random_array(DType::f32, {37, 71, 4}, 2);
        image.values<float>()[100] = NAN;
        image.values<float>()[900] = INFINITY;
        HostArray result = image;
        for (int turn = 0; turn < 4; ++turn) {
            result = turned(result, {.angle = quarter_turn, .fill = NAN});
        }
        CHECK(mismatch(result, image) == "");
    }

    TEST_CASE("linear rounds halves up and leaves nodata out") {
        using Bytes = std::vector<std::uint8_t>;
        const HostArray row = image_of({1, 4}, Bytes{10, 21, 0, 40});
        TransformOptions options{.translate = {0.5, 0}, .canvas = Size{6, 1}};
        CHECK(mismatch(turned(row, options), image_of({1, 6}, Bytes{5, 16, 11, 20, 20, 0})) == "");
        options.nodata = 0;
        CHECK(mismatch(turned(row, options), image_of({1, 6}, Bytes{10, 16, 0, 40, 0, 0})) == "");
    }

    TEST_CASE("a move far beyond the canvas leaves the fill") {
        const HostArray want = image_of({2, 2}, std::vector<std::uint8_t>(4, 7));
        CHECK(mismatch(turned(random_array(DType::u8, {2, 2}, 1), {.angle = 1,
                                                                   .translate = {1e300, -0x1p32},
                                                                   .canvas = Canvas::same,
                                                                   .fill = 7}),
                       want) == "");
    }

    TEST_CASE("the automatic canvas holds the corners, and pixels keep their place on the ground") {
        const TransformOptions options{.angle = 0.34, .translate = {500, 500}};
        const TransformPlacement placement = transform_placement({100, 60}, options);
        CHECK(placement.canvas == Size{114, 89});
        CHECK(placement.translate[0] == doctest::Approx(19.676).epsilon(1e-4));
        CHECK(placement.translate[1] == 0);

        const GeoTransform before{5000, 30, 2, 9000, -1, -25};
        const GeoTransform after = transform_geotransform(before, {100, 60}, options);
        for (const auto& [x, y] : {std::pair{0.0, 0.0}, {99.0, 3.0}, {7.0, 59.0}}) {
            const double new_x = std::cos(0.34) * x - std::sin(0.34) * y + placement.translate[0];
            const double new_y = std::sin(0.34) * x + std::cos(0.34) * y;
            for (const std::size_t i : {0U, 3U}) {
                CHECK(after[i] + (new_x + 0.5) * after[i + 1] + (new_y + 0.5) * after[i + 2] ==
                      doctest::Approx(before[i] + (x + 0.5) * before[i + 1] +
                                      (y + 0.5) * before[i + 2])
                          .epsilon(1e-12));
            }
        }
    }

    TEST_CASE("transform reads and writes views, and touches nothing round them") {
        const HostArray image = random_array(DType::u8, {80, 150, 3}, 3);
        const TransformOptions options{.angle = -0.2, .canvas = Size{129, 70}, .fill = 200};
        for (std::size_t left = 0; left < 4; ++left) {
            const Array canvas = context().zeros(DType::u8, {72, 135, 3});
            transform_into(context(), context().upload(image).slice(1, left, 140),
                           canvas.slice(0, 1, 71).slice(1, left, left + 129), options);
            const HostArray want = HostArray::zeros(DType::u8, canvas.shape());
            copy_into(turned(image.slice(1, left, 140), options),
                      want.slice(0, 1, 71).slice(1, left, left + 129));
            CHECK(mismatch(canvas.download(), want) == "");
        }
    }

    TEST_CASE("transform names what it refuses") {
        const Array image = context().zeros(DType::u8, {4, 4});
        const auto refusal = [&](const TransformOptions& options) {
            return error_of([&] { transform(context(), image, options); });
        };
        CHECK(contains(refusal({.angle = NAN}), "angle must be finite"));
        CHECK(contains(refusal({.translate = {0, INFINITY}}), "translation must be finite"));
        CHECK(contains(refusal({.canvas = Size{0, 3}}), "not 0x3"));
        CHECK(contains(refusal({.fill = -1}), "u8 cannot hold the fill value -1"));
        CHECK(contains(refusal({.nodata = 300}), "u8 cannot hold the nodata value 300"));
        CHECK(contains(error_of([&] { transform_into(context(), image, image); }), "overlaps"));
    }

    TEST_CASE("a warm transform allocates nothing") {
        const Array image = context().zeros(DType::u8, {65, 99});
        const Array out = transform(context(), image, {.angle = 1});
        const std::size_t buffers = context().memory_usage().allocations;
        CHECK(host_allocations([&] { transform_into(context(), image, out, {.angle = 1}); }) == 0);
        CHECK(context().memory_usage().allocations == buffers);
    }
}

} // namespace powertrain::test
