#include "support/testing.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

#include <powertrain/resize.hpp>

#include "reference/resize.hpp"

namespace powertrain::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

/// Grey u8 pixels, resized to f32.
Floats resized_grey(const Bytes& pixels, const Shape& shape, const ResizeOptions& options) {
    const HostArray out = resize(context(), context().upload(pixels, shape), options).download();
    return {out.values<float>().begin(), out.values<float>().end()};
}

Floats first_values(Floats values, std::size_t count) {
    values.resize(count);
    return values;
}

std::string resize_mismatch(const HostView& got, const HostView& input,
                            const ResizeOptions& options) {
    return mismatch(got, reference::resize(input, options),
                    reference::resize_tolerance(input.dtype(), options));
}

struct ResizeVariant {
    DType dtype;
    std::size_t channels;
    ResizeOptions options;
};

const std::vector<ResizeVariant> resize_variants{
    {DType::u8, 3, {}},
    {DType::u8, 3, yolo_preset({})},
    {DType::u8, 1, {.rounding = ResizeRounding::opencv}},
    {DType::u8, 2, {.rounding = ResizeRounding::opencv, .dtype = DType::u8}},
    {DType::u8, 4, {.scale = 2, .mean = 100, .dtype = DType::u8}},
    {DType::u16, 2, {.dtype = DType::u16}},
    {DType::u16, 4, {.scale = 1e-3F, .std = 3, .layout = Layout::chw, .dtype = DType::f16}},
    {DType::f32, 3, {.mean = {0.1F, 0.2F, 0.3F}, .std = {0.3F, 0.7F, -1.1F}}},
    {DType::f32, 1, {.interpolation = Interpolation::nearest}},
    {DType::u8, 3, {.interpolation = Interpolation::area}},
    {DType::f32, 2, {.antialias = true, .layout = Layout::chw}},
};

} // namespace

TEST_SUITE("resize") {

    TEST_CASE("resize agrees with the original's goldens") {
        check_goldens(test_file("golden/resize"));
    }

    TEST_CASE("the goldens that are cut from photographs pass") {
        if (const auto folder = shared_file("golden/photos")) {
            check_goldens(*folder);
        }
    }

    TEST_CASE("resize agrees with the reference on random shapes") {
        Random random(1);
        for (const ResizeVariant& variant : resize_variants) {
            for (std::size_t round = 0; round < 24; ++round) {
                const std::size_t longest = round % 4 == 0 ? 1300 : 40;
                const Shape shape{random.between(1, 3), random.between(1, 40),
                                  random.between(1, longest), variant.channels};
                ResizeOptions options = variant.options;
                options.size = {random.between(1, round % 3 == 0 ? 300 : 40),
                                random.between(1, 40)};
                options.letterbox = round % 2 == 1;
                options.upscale = round % 5 != 0;
                options.stride = random.between(0, 8);
                options.pad = static_cast<float>(round) / 24;
                options.swap_rb = variant.channels >= 3 && round % 3 == 1;
                const HostArray input = random_array(variant.dtype, shape, round);
                INFO(to_string(shape), " to ", options.size.width, "x", options.size.height);
                CHECK(
                    resize_mismatch(resize(context(), context().upload(input), options).download(),
                                    input, options) == "");
            }
        }
    }

    TEST_CASE("resize takes the tiniest pictures") {
        for (std::size_t width = 1; width <= 3; ++width) {
            for (std::size_t height = 1; height <= 2; ++height) {
                const HostArray input = random_array(DType::u8, {height, width, 3}, width);
                for (const Size size : {Size{1, 1}, Size{9, 2}, Size{2, 17}}) {
                    CHECK(resize_mismatch(
                              resize(context(), context().upload(input), {size}).download(), input,
                              {size}) == "");
                }
            }
        }
    }

    TEST_CASE("resize has none of the original's faults at the edges") {
        const Floats portrait =
            resized_grey({0, 100, 0, 100, 0, 100, 0, 100, 0, 100, 0, 100}, {6, 2}, {{4, 6}});
        CHECK(Floats(portrait.end() - 4, portrait.end()) == Floats{0, 25, 75, 100});
        CHECK(resized_grey({100, 100}, {2, 1}, {{1, 4}}) == Floats(4, 100));
    }

    TEST_CASE("opencv/opencv 4728: the device rounds as OpenCV's CPU code does") {
        const Bytes checks{0, 255, 255, 0};
        CHECK(first_values(resized_grey(checks, {2, 2},
                                        {.size = {5, 5}, .rounding = ResizeRounding::opencv}),
                           10) == Floats{0, 25, 127, 229, 255, 26, 46, 127, 209, 229});
        CHECK(mismatch({first_values(resized_grey(checks, {2, 2}, {{5, 5}}), 5), {5}},
                       {Floats{0, 25.5, 127.5, 229.5, 255}, {5}}, {.absolute = 1e-4}) == "");
    }

    TEST_CASE("tensorflow/tensorflow 19627: pixel centres stay aligned") {
        CHECK(first_values(resized_grey({5, 1, 1, 5}, {2, 2}, {{4, 4}}), 8) ==
              Floats{5, 4, 2, 1, 4, 3.5, 2.5, 2});
    }

    TEST_CASE("royinx/CUDA_Resize 3: an exact third blends nothing") {
        const HostArray input = random_array(DType::u8, {6, 6}, 3);
        const Bytes pixels(input.values<std::uint8_t>().begin(),
                           input.values<std::uint8_t>().end());
        const auto at = [&](std::size_t y, std::size_t x) {
            return static_cast<float>(pixels[y * 6 + x]);
        };
        for (const auto rounding : {ResizeRounding::floating, ResizeRounding::opencv}) {
            CHECK(resized_grey(pixels, {6, 6}, {.size = {2, 2}, .rounding = rounding}) ==
                  Floats{at(1, 1), at(1, 4), at(4, 1), at(4, 4)});
        }
    }

    TEST_CASE("opencv/opencv 9096: nearest is OpenCV's, which is not centred") {
        const auto nearest = [](const Floats& row, std::size_t width) {
            return resize(context(), context().upload(row, {1, row.size()}),
                          {.size = {width, 1}, .interpolation = Interpolation::nearest})
                .download();
        };
        CHECK(mismatch(nearest({0, 1, 2, 3, 4}, 3), {Floats{0, 1, 3}, {1, 3}}) == "");
        const HostArray grown = nearest({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}, 18);
        CHECK(grown.values<float>()[9] == 6);
    }

    TEST_CASE("ultralytics/ultralytics 23967: boxes map back by the padding really applied") {
        const Placement place = resize_placement({3775, 1571}, yolo_preset({1280, 1280}));
        CHECK(place.inner == Size{1280, 533});
        CHECK(place.top == 373);
        CHECK(box_to_source(place, {-5, 373, 1290, 1280}) == Box{0, 0, 3775, 1571});
        const Box there_and_back = box_to_source(place, box_to_output(place, {100, 200, 300, 400}));
        CHECK(there_and_back.left == doctest::Approx(100));
        CHECK(there_and_back.bottom == doctest::Approx(400));
    }

    TEST_CASE("roboflow/supervision 2564: a thin picture keeps one row") {
        const Floats out = resized_grey(
            Bytes(4800, 7), {4, 1200},
            {.size = {100, 100}, .rounding = ResizeRounding::opencv, .letterbox = true});
        Floats want(10000, 114);
        std::fill_n(want.begin() + 4900, 100, 7);
        CHECK(out == want);
    }

    TEST_CASE("a letterbox follows Ultralytics' sizes") {
        ResizeOptions options = yolo_preset({640, 640});
        CHECK(resize_placement({810, 1080}, options).left == 80);
        CHECK(resize_placement({500, 375}, options).inner == Size{640, 480});
        options.stride = 32;
        CHECK(resize_shape({1080, 810, 3}, options) == Shape{3, 640, 480});
        CHECK(resize_shape({1080, 810}, options) == Shape{1, 640, 480});
        CHECK(resize_placements(std::vector<Size>{{1920, 1080}, {1280, 720}}, options)[1].output ==
              Size{640, 384});
        CHECK(resize_placements(std::vector<Size>{{1920, 1080}, {810, 1080}}, options)[0].top ==
              140);
        options.upscale = false;
        CHECK(resize_placement({500, 375}, options).output == Size{512, 384});
    }

    TEST_CASE("opencv rounding halves two channels with ties to even") {
        const HostArray input = random_array(DType::u8, {20, 36, 2}, 5);
        const ResizeOptions options{
            .size = {18, 10}, .rounding = ResizeRounding::opencv, .dtype = DType::u8};
        CHECK(resize_mismatch(resize(context(), context().upload(input), options).download(), input,
                              options) == "");
    }

    TEST_CASE("area rounds true ties up") {
        const Bytes sixths{0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 2, 3, 8};
        const ResizeOptions options{.size = {1, 1},
                                    .interpolation = Interpolation::area,
                                    .rounding = ResizeRounding::opencv,
                                    .dtype = DType::u8};
        CHECK(mismatch(resize(context(), context().upload(sixths, {2, 3, 3}), options).download(),
                       {Bytes{1, 1, 2}, {1, 1, 3}}) == "");
    }

    TEST_CASE("antialias gives torch's values") {
        // torch.nn.functional.interpolate(..., mode="bilinear", antialias=True) on each channel.
        const Floats row{0, 8, 10, 1, 40, 2, 90, 3, 160, 5, 250, 7, 360, 0};
        const Floats want{12.85714F, 99.41176F, 270, 3.714286F, 3.352941F, 4.071429F};
        CHECK(mismatch(resize(context(), context().upload(row, {1, 7, 2}),
                              {.size = {3, 1}, .antialias = true, .layout = Layout::chw})
                           .download(),
                       {want, {2, 1, 3}}, {.relative = 1e-6}) == "");
    }

    TEST_CASE("large and infinite floats survive") {
        const float huge = 3e38F;
        const float infinity = std::numeric_limits<float>::infinity();
        const HostArray mean = resize(context(), context().upload(Floats(70, huge), {5, 7, 2}),
                                      {.size = {1, 1}, .antialias = true, .layout = Layout::chw})
                                   .download();
        CHECK(mean.values<float>()[0] == doctest::Approx(huge));
        const Floats row{infinity, -infinity, std::nanf(""), 6};
        CHECK(mismatch(resize(context(), context().upload(row, {1, 4}),
                              {.size = {4, 1}, .interpolation = Interpolation::nearest, .std = 3})
                           .download(),
                       {Floats{infinity, -infinity, std::nanf(""), 2}, {1, 4}}) == "");
    }

    TEST_CASE("resize reads and writes views") {
        const HostArray frames = random_array(DType::u8, {3, 30, 41, 3}, 7);
        const Array on_device = context().upload(frames);
        const ResizeOptions options{.size = {21, 13}};
        const Array canvas = context().zeros(DType::f32, {2, 23, 23, 3});
        const auto crop = [](const auto& all) {
            return all.slice(0, 1, 3).slice(1, 2, 29).slice(2, 5, 38);
        };
        const auto window = [](const auto& all) { return all.slice(1, 3, 16).slice(2, 1, 22); };

        SUBCASE("with padded rows") {
            resize_into(context(), crop(on_device), window(canvas), options);
            const HostArray want = HostArray::zeros(DType::f32, canvas.shape());
            copy_into(reference::resize(crop(frames), options), window(want));
            CHECK(mismatch(canvas.download(), want) == "");
        }
        SUBCASE("with exchanged axes") {
            const Array out = window(canvas.swap_axes(1, 2));
            resize_into(context(), crop(on_device).swap_axes(1, 2), out, options);
            CHECK(resize_mismatch(out.download(), crop(frames).swap_axes(1, 2), options) == "");
        }
    }

    TEST_CASE("a batch of mixed sizes equals its pictures resized one by one") {
        Random random(9);
        std::vector<HostArray> pictures;
        for (std::size_t index = 0; index < 1030; ++index) {
            pictures.push_back(
                random_array(DType::u8, {random.between(1, 20), random.between(3, 20), 3}, index));
        }
        std::vector<Array> batch =
            upload_pictures(context(), std::vector<HostView>(pictures.begin(), pictures.end()));
        SUBCASE("in one buffer") {
            CHECK(batch.front().buffer() == batch.back().buffer());
        }
        SUBCASE("in any order, from several buffers and with any strides") {
            std::swap(batch[0], batch[5]);
            std::swap(pictures[0], pictures[5]);
            batch[7] = context().upload(pictures[7]);
            batch[9] = context().upload(pictures[9].swap_axes(0, 1)).swap_axes(0, 1);
        }
        for (const ResizeOptions& options :
             {yolo_preset({11, 9}),
              ResizeOptions{.size = {5, 7}, .interpolation = Interpolation::area}}) {
            const HostArray got = resize_batch(context(), batch, options).download();
            std::string problems;
            for (std::size_t index = 0; index < pictures.size(); ++index) {
                problems += resize_mismatch(got.select(0, index), pictures[index], options);
            }
            CHECK(problems == "");
        }
    }

    TEST_CASE("a warm resize allocates nothing") {
        const Array frames = context().zeros(DType::u8, {2, 30, 40, 3});
        const std::vector<Array> crops{frames.select(0, 0), frames.select(0, 1).slice(1, 4, 20)};
        const ResizeOptions options = yolo_preset({16, 16});
        const Array out = resize(context(), frames, options);
        resize_batch_into(context(), crops, out, options);
        const std::size_t buffers = context().memory_usage().allocations;
        CHECK(host_allocations([&] {
                  resize_into(context(), frames, out, options);
                  resize_batch_into(context(), crops, out, options);
              }) == 0);
        CHECK(context().memory_usage().allocations == buffers);
    }

    TEST_CASE("resize names what is wrong") {
        const auto error = [](DType dtype, const Shape& shape, const ResizeOptions& options) {
            return error_of([&] { resize(context(), context().empty(dtype, shape), options); });
        };
        const Size size{4, 4};
        CHECK(contains(error(DType::u8, {4, 4}, {{0, 4}}), "at least 1x1"));
        CHECK(contains(error(DType::u8, {4, 4}, {{1U << 25U, 1}}), "limit"));
        CHECK(contains(error(DType::u8, {4}, {size}), "HW, HWC or NHWC"));
        CHECK(contains(error(DType::u8, {0, 4, 4, 3}, {size}), "empty"));
        CHECK(contains(error(DType::u8, {3, 8, 8}, {size}), "1 to 4 channels"));
        CHECK(contains(error(DType::i32, {4, 4}, {size}), "not i32"));
        CHECK(contains(error(DType::u16, {4, 4}, yolo_preset(size)), "needs u8"));
        CHECK(contains(error(DType::u8, {4, 4, 2}, {.size = size, .swap_rb = true}),
                       "3 or 4 channels"));
        CHECK(contains(error(DType::u8, {4, 4, 3}, {.size = size, .mean = {1, 2}}), "mean has 2"));
        CHECK(contains(error(DType::u8, {4, 4, 3}, {.size = size, .std = {1, 0, 1}}), "std"));
        CHECK(contains(error(DType::u8, {4, 4}, {.size = size, .dtype = DType::i16}), "not i16"));
        CHECK(
            contains(error(DType::u8, {4, 4},
                           {.size = size, .interpolation = Interpolation::area, .antialias = true}),
                     "linear"));

        const Array floats = context().zeros(DType::f32, {4, 4});
        CHECK(contains(error_of([&] { resize_into(context(), floats, floats, {size}); }),
                       "overlaps"));
        CHECK(contains(error_of([&] {
                           resize_into(context(), floats, floats, {{5, 4}});
                       }),
                       "(4, 5)"));
        const std::vector<Array> mixed{floats, context().zeros(DType::f32, {4, 4, 3})};
        CHECK(contains(error_of([&] { resize_batch(context(), mixed, {size}); }), "picture 1"));
        CHECK(contains(error_of([&] { resize_batch(context(), std::span<const Array>(), {size}); }),
                       "no pictures"));
    }

} // TEST_SUITE

} // namespace powertrain::test
