#include "reference/cases/checks.hpp"

#include <powertrain/resize.hpp>

#include "reference/random.hpp"
#include "reference/resize.hpp"

namespace powertrain::selftest {
namespace {

Check resize_check(const std::string& name, DType dtype, const Shape& shape,
                   const ResizeOptions& options) {
    return {"resize " + name, [=](const Context& context) {
                const HostArray input = reference::random_array(dtype, shape, 1);
                reference::require_match(
                    "resize", resize(context, context.upload(input), options).download(),
                    reference::resize(input, options), reference::resize_tolerance(dtype, options));
            }};
}

void check_mixed_resize(const Context& context) {
    const std::vector<HostArray> pictures{reference::random_array(DType::u8, {9, 31, 3}, 1),
                                          reference::random_array(DType::u8, {23, 5, 3}, 2),
                                          reference::random_array(DType::u8, {3, 3, 3}, 3)};
    const std::vector<HostView> views(pictures.begin(), pictures.end());
    const ResizeOptions options = yolo_preset({19, 13});
    const HostArray batch =
        resize_batch(context, upload_pictures(context, views), options).download();
    for (std::size_t index = 0; index < pictures.size(); ++index) {
        reference::require_match("resize_batch", batch.select(0, index),
                                 reference::resize(pictures[index], options));
    }
}

} // namespace

std::vector<Check> resize_checks() {
    return {
        resize_check("linear", DType::u8, {2, 13, 29, 3}, {.size = {11, 17}, .swap_rb = true}),
        {"resize mixed letterbox", check_mixed_resize},
        resize_check("opencv halving", DType::u8, {10, 22, 2},
                     {.size = {11, 5}, .rounding = ResizeRounding::opencv, .dtype = DType::u8}),
        resize_check("u16 normalised to f16", DType::u16, {7, 9, 4},
                     {.size = {21, 5},
                      .letterbox = true,
                      .swap_rb = true,
                      .scale = 1.0F / 65535,
                      .mean = {0.4F, 0.5F, 0.6F, 0},
                      .std = {0.2F, 0.3F, 0.7F, 1},
                      .layout = Layout::chw,
                      .dtype = DType::f16}),
        resize_check("nearest", DType::f32, {5, 14},
                     {.size = {18, 7}, .interpolation = Interpolation::nearest}),
        resize_check("area", DType::u8, {5, 1101, 3},
                     {.size = {7, 2},
                      .interpolation = Interpolation::area,
                      .rounding = ResizeRounding::opencv,
                      .dtype = DType::u8}),
        resize_check("antialias", DType::f32, {2, 17, 23, 2},
                     {.size = {9, 11},
                      .antialias = true,
                      .letterbox = true,
                      .pad = 0.5F,
                      .layout = Layout::chw}),
    };
}

} // namespace powertrain::selftest

std::vector<powertrain::reference::Case> powertrain::reference::resize_cases() {
    return selftest::as_cases(selftest::resize_checks());
}
