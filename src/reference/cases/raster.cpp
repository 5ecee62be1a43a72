#include "reference/cases/raster.hpp"

#include <algorithm>
#include <numbers>

#include "reference/cases/case.hpp"
#include "reference/compare.hpp"
#include "reference/downsample.hpp"
#include "reference/transform.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

using MakeImage = std::function<HostArray(const Setting&)>;

MakeImage any_values(DType dtype, const Shape& shape) {
    return [=](const Setting&) { return random_array(dtype, shape, 1); };
}

/// Few distinct values, so that nodata and ties are common.
MakeImage small_integers(DType dtype, const Shape& shape) {
    return [=](const Setting&) {
        return HostArray::copy_of(random_array(DType::u8, shape, 5, 0, 6), dtype);
    };
}

/// A square of about as many bytes as a u8 one of that side, less `trim` pixels.
struct Square {
    DType dtype = DType::u8;
    std::size_t channels = 1;
    std::size_t trim = 0;

    [[nodiscard]] MakeImage of_side(std::size_t full_side) const {
        return [*this, full_side](const Setting& setting) {
            std::size_t side = setting.quick ? full_side / 4 : full_side;
            const std::size_t bytes = setting.fit(side * side, 3, 2);
            while (side * side * channels * size_of(dtype) > bytes) {
                side /= 2;
            }
            side -= trim;
            return random_array(dtype,
                                channels > 1 ? Shape{side, side, channels} : Shape{side, side}, 7);
        };
    }
};

/// Calls `check(first, end)` for bands of rows: all of a small image, and five of a large one.
void for_bands(const ArrayLayout& image, std::size_t height,
               const std::function<void(std::size_t, std::size_t)>& check) {
    constexpr std::size_t bands = 5;
    const std::size_t rows = image.extent(image.rank() == 4 ? 1 : 0);
    if (image.size() < std::size_t{1} << 20U) {
        check(0, rows);
        return;
    }
    parallel_for(bands, [&](std::size_t band) {
        const std::size_t first = (rows - 1) * band / (bands - 1) / height * height;
        check(first, std::min(rows, first + height));
    });
}

template <class View> View rows_of(const View& image, std::size_t first, std::size_t end) {
    return image.slice(image.rank() == 4 ? 1 : 0, first, end);
}

using RasterWork = std::function<void(const Reader& image, const std::vector<Writer>& outputs)>;
using RasterCheck = std::function<void(const std::vector<Reader>& results)>;

Trial raster_trial(const Context& context, const RasterInput& input, const GuardedOutputs& outputs,
                   const std::string& what, const RasterWork& work, const RasterCheck& check) {
    const std::vector<Array>& arrays = outputs.arrays();
    const std::vector<HostArray> twins = outputs.host_twins();
    const HostArray& image = input.image;
    return {.description = concat(image.shape(), ' ', image.dtype(), what),
            .run = [=, source = Reader(context.upload(image)),
                    out = std::vector<Writer>(arrays.begin(), arrays.end())] { work(source, out); },
            .reset = [=] { outputs.poison(); },
            .verify =
                [=] {
                    check({arrays.begin(), arrays.end()});
                    outputs.require_margins_intact();
                },
            .end_to_end =
                [=] {
                    work(image, {twins.begin(), twins.end()});
                },
            .verify_end_to_end =
                [=] {
                    check({twins.begin(), twins.end()});
                },
            .bytes = static_cast<double>(image.bytes() + outputs.bytes()),
            .host_bytes_in = static_cast<double>(image.bytes()),
            .host_bytes_out = static_cast<double>(outputs.bytes()),
            .input = input};
}

MakeTrial pyramid_of(const MakeImage& make_image, const PyramidOptions& levels) {
    return [=](const Setting& setting) {
        const Context context = setting.context;
        const HostArray image = make_image(setting);
        const DownsampleOptions options{levels.rounding, levels.nodata, levels.reduction};
        const std::vector<Shape> shapes = pyramid_shapes(image.shape(), levels);
        GuardedOutputs outputs(context);
        for (std::size_t level = 1; level < shapes.size(); ++level) {
            outputs.add(image.dtype(), shapes[level]);
        }
        const auto check = [=](const std::vector<Reader>& results) {
            for_bands(image, std::size_t{1} << results.size(), [&](auto first, auto end) {
                HostArray above = HostArray::copy_of(rows_of<HostView>(image, first, end));
                for (const Reader& result : results) {
                    first /= 2;
                    end = (end + 1) / 2;
                    const HostArray got = rows_of(result, first, end).read_all();
                    require_match("a level", got, downsample(above, options),
                                  {.relative = is_floating(image.dtype()) ? 2e-7 : 0});
                    above = got;
                }
            });
        };
        return raster_trial(
            context, {.image = image, .halvings = shapes.size() - 1}, outputs,
            concat(" down to ", levels.min_size.value_or(512)),
            [=](const Reader& from, const auto& to) { pyramid_into(context, from, to, options); },
            check);
    };
}

MakeTrial transform_of(const MakeImage& make_image, const TransformOptions& options) {
    return [=](const Setting& setting) {
        const Context context = setting.context;
        const HostArray image = make_image(setting);
        GuardedOutputs outputs(context);
        outputs.add(image.dtype(), transform_shape(image.shape(), options));
        const auto check = [=](const std::vector<Reader>& results) {
            for_bands(results[0], 16, [&](std::size_t first, std::size_t end) {
                require_transformed(rows_of(results[0], first, end).read_all(),
                                    transform_rows(image, options, first, end - first), options);
            });
        };
        return raster_trial(
            context, {.image = image, .turn = options}, outputs,
            concat(" by ", fixed(options.angle, 2), " rad"),
            [=](const Reader& from, const auto& to) {
                transform_into(context, from, to[0], options);
            },
            check);
    };
}

const std::initializer_list<std::pair<const char*, Square>> awkward_squares{
    {"odd", {.trim = 11}},
    {"rgb", {.channels = 3}},
    {"rgb-odd", {.channels = 3, .trim = 11}},
    {"rgba", {.channels = 4}},
    {"two-channels", {.channels = 2}},
    {"u16", {.dtype = DType::u16}},
    {"u16-odd", {.dtype = DType::u16, .trim = 11}},
    {"f32-odd", {.dtype = DType::f32, .trim = 11}},
    {"f32", {.dtype = DType::f32}}};

const std::initializer_list<std::pair<const char*, Square>> squares_with_nodata{
    {"nodata", {}},
    {"rgb-nodata", {.channels = 3}},
    {"i16-nodata", {.dtype = DType::i16}},
    {"f32-nodata", {.dtype = DType::f32}}};

Shape random_image_shape(Random& random) {
    return {random.between(1, 2), random.between(2, 150), random.between(2, 300), 3};
}

Case pyramid_case() {
    Case result{
        .operation = "pyramid",
        .to_test = {{"u8", pyramid_of(any_values(DType::u8, {19, 48}), {.min_size = 6})},
                    {"u8 RGB with nodata", pyramid_of(small_integers(DType::u8, {2, 9, 43, 3}),
                                                      {.min_size = 11, .nodata = 3})},
                    {"mode",
                     pyramid_of(small_integers(DType::u8, {9, 37}),
                                {.min_size = 10, .nodata = 3, .reduction = Reduction::mode})},
                    {"f32 with nodata", pyramid_of(small_integers(DType::f32, {11, 21}),
                                                   {.min_size = 3, .nodata = 3})},
                    {"of several groups, strips and launches",
                     pyramid_of(any_values(DType::u8, {75, 8403}), {.min_size = 200}), true}},
        .to_time = {{"pyramid", pyramid_of(Square{}.of_side(32768), {})}},
        .at_random = [](Random& random) {
            const Shape shape = random_image_shape(random);
            return Variant{to_string(shape), pyramid_of(small_integers(DType::u8, shape),
                                                        {.min_size = 1, .nodata = 3})};
        }};
    const auto add = [&](const std::string& name, Square square, const PyramidOptions& options) {
        result.to_time.push_back({.name = "pyramid-" + name,
                                  .make = pyramid_of(square.of_side(32768), options),
                                  .neighbour = "pyramid"});
    };
    add("odd-nodata", {.trim = 11}, {.nodata = 0});
    add("mode", {}, {.reduction = Reduction::mode});
    for (const auto& [name, square] : awkward_squares) {
        add(name, square, {});
    }
    for (const auto& [name, square] : squares_with_nodata) {
        add(name, square, {.nodata = 0});
    }
    return result;
}

std::vector<Variant> transforms_to_time() {
    constexpr double angle = 0.34;
    const MakeImage grey = Square{}.of_side(16384);
    std::vector<Variant> variants{
        {"transform", transform_of(grey, {.angle = angle})},
        {"transform-scatter",
         transform_of(grey, {.angle = angle, .interpolation = Sampling::scatter})}};
    const auto add = [&](const std::string& name, Square square, const TransformOptions& options) {
        variants.push_back({.name = "transform-" + name,
                            .make = transform_of(square.of_side(16384), options),
                            .neighbour = "transform"});
    };
    add("nodata-fill", {}, {.angle = angle, .fill = 255, .nodata = 0});
    add("nearest", {}, {.angle = angle, .interpolation = Sampling::nearest});
    add("slight", {}, {.angle = 0.01});
    add("eighth", {}, {.angle = std::numbers::pi / 4});
    add("quarter", {}, {.angle = std::numbers::pi / 2});
    add("back", {}, {.angle = -2.5});
    for (const int degrees : {15, 30, 65, 120, 157}) {
        add(concat(degrees, "-degrees"), {}, {.angle = degrees * std::numbers::pi / 180});
    }
    for (const auto& [name, square] : awkward_squares) {
        add(name, square, {.angle = angle});
    }
    for (const auto& [name, square] : squares_with_nodata) {
        add(name, square, {.angle = angle, .nodata = 0});
    }
    return variants;
}

Case transform_case() {
    constexpr Sampling scatter = Sampling::scatter;
    return {
        .operation = "transform",
        .to_test =
            {{"u8", transform_of(any_values(DType::u8, {13, 70}), {.angle = 0.34, .fill = 9})},
             {"u8 with nodata, a quarter turn",
              transform_of(small_integers(DType::u8, {9, 14}), {.angle = 1.57, .nodata = 3})},
             {"u16 RGB, nearest", transform_of(any_values(DType::u16, {2, 9, 11, 3}),
                                               {.angle = 2.5, .interpolation = Sampling::nearest})},
             {"f32 with nodata",
              transform_of(small_integers(DType::f32, {9, 14}), {.angle = -0.6, .nodata = 3})},
             {"u16 with nodata and fill", transform_of(small_integers(DType::u16, {9, 14, 2}),
                                                       {.angle = 1.1, .fill = 500, .nodata = 3})},
             {"scatter", transform_of(any_values(DType::u8, {13, 17}),
                                      {.angle = 0.8, .interpolation = scatter})},
             {"of several tiles", transform_of(any_values(DType::u8, {290, 301}), {.angle = 0.34}),
              true},
             {"scatter of several groups",
              transform_of(any_values(DType::u8, {90, 700}),
                           {.angle = 0.1, .interpolation = scatter}),
              true}},
        .to_time = transforms_to_time(),
        .at_random = [](Random& random) {
            const Shape shape = random_image_shape(random);
            const double angle = random.uniform(-4, 4);
            return Variant{concat(shape, " by ", angle),
                           transform_of(any_values(DType::u8, shape), {.angle = angle})};
        }};
}

} // namespace

std::vector<Case> raster_cases() {
    std::vector<Case> cases = masked_raster_cases();
    cases.insert(cases.begin(), {pyramid_case(), transform_case()});
    return cases;
}

} // namespace powertrain::reference
