#include "reference/compare.hpp"
#include "reference/downsample.hpp"
#include "reference/random.hpp"
#include "reference/transform.hpp"
#include "selftest/checks.hpp"

namespace powertrain::selftest {
namespace {

/// Few distinct values, so that nodata and ties are common.
HostArray small_integers(DType dtype, const Shape& shape) {
    return HostArray::copy_of(reference::random_array(DType::u8, shape, 5, 0, 6), dtype);
}

Check pyramid_check(const std::string& name, const HostArray& image,
                    const PyramidOptions& options) {
    return {
        "pyramid " + name, [=](const Context& context) {
            const std::vector<Array> levels = pyramid(context, context.upload(image), options);
            for (std::size_t level = 1; level < levels.size(); ++level) {
                reference::require_match(
                    "a level", levels[level].download(),
                    reference::downsample(levels[level - 1].download(),
                                          {options.rounding, options.nodata, options.reduction}),
                    {.relative = is_floating(image.dtype()) ? 2e-7 : 0});
            }
        }};
}

Check transform_check(const std::string& name, const HostArray& image,
                      const TransformOptions& options) {
    return {"transform " + name, [=](const Context& context) {
                reference::require_transformed(
                    transform(context, context.upload(image), options).download(),
                    reference::transform(image, options), options);
            }};
}

} // namespace

std::vector<Check> raster_checks() {
    using reference::random_array;
    return {
        pyramid_check("u8", random_array(DType::u8, {19, 48}, 1), {.min_size = 6}),
        pyramid_check("u8 RGB with nodata", small_integers(DType::u8, {2, 9, 43, 3}),
                      {.min_size = 11, .nodata = 3}),
        pyramid_check("mode", small_integers(DType::u8, {9, 37}),
                      {.min_size = 10, .nodata = 3, .reduction = Reduction::mode}),
        pyramid_check("f32 with nodata", small_integers(DType::f32, {11, 21}),
                      {.min_size = 3, .nodata = 3}),
        transform_check("u8", random_array(DType::u8, {13, 70}, 2), {.angle = 0.34, .fill = 9}),
        transform_check("u8 with nodata, a quarter turn", small_integers(DType::u8, {9, 14}),
                        {.angle = 1.57, .nodata = 3}),
        transform_check("u16 RGB, nearest", random_array(DType::u16, {2, 9, 11, 3}, 3),
                        {.angle = 2.5, .interpolation = Sampling::nearest}),
        transform_check("f32 with nodata", small_integers(DType::f32, {9, 14}),
                        {.angle = -0.6, .nodata = 3}),
        transform_check("u16 with nodata and fill", small_integers(DType::u16, {9, 14, 2}),
                        {.angle = 1.1, .fill = 500, .nodata = 3}),
        transform_check("scatter", random_array(DType::u8, {13, 17}, 4),
                        {.angle = 0.8, .interpolation = Sampling::scatter}),
    };
}

} // namespace powertrain::selftest
