#include "reference/cases/sinogram.hpp"

#include <cmath>
#include <numbers>

#include "reference/sinogram.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

Trial build_trial(const Setting& setting, const StackSize& size) {
    return stack_trial(
        setting,
        {.what = "transposed",
         .input = {noise_stack({size.angles, size.slices, size.columns})},
         .from_radios = true,
         .out_shape = size.shape(),
         .run = [](auto& context, auto& in, auto& out) { sino::build_into(context, in, out); },
         .reference = [](const HostView& in) { return HostArray::copy_of(in); },
         .tolerance = {}});
}

/// An axis off the detector takes nabu's mode, whose warning is expected.
Trial halftomo_trial(const Setting& setting, const StackSize& size) {
    const sino::Stitch mode = size.axis < 0 ? sino::Stitch::nabu : sino::Stitch::exact;
    Setting used = setting;
    if (mode == sino::Stitch::nabu) {
        used.context = Context::adopt(setting.context.queue(), {.on_warning = [](auto) {}});
    }
    return stack_trial(
        used, {.what = concat("stitched about ", size.axis),
               .input = {noise_stack({size.angles, size.slices, size.columns}), {}, size.axis},
               .from_radios = true,
               .out_shape = sino::stitch_shape(size.shape(), {size.axis, mode}),
               .run =
                   [=](auto& context, auto& in, auto& out) {
                       sino::build_into(context, in, out, {true, size.axis, mode});
                   },
               .reference = [=](const HostView& in) { return sino_stitch(in, size.axis, mode); }});
}

Trial chebyshev_trial(const Setting& setting, const StackSize& size) {
    return stack_trial(setting, {.what = "chebyshev",
                                 .input = {noise_stack(size.shape())},
                                 .in_place = true,
                                 .run = [](auto& context, auto& in,
                                           auto& out) { sino::normalize_into(context, in, out); },
                                 .reference = sino_chebyshev});
}

Trial divide_trial(const Setting& setting, const StackSize& size) {
    const HostArray array = random_array(DType::f32, {size.angles, size.columns}, 2, 0.9, 1.1);
    const sino::NormalizeOptions options{sino::Normalization::division,
                                         setting.context.upload(array)};
    Trial trial = stack_trial(
        setting,
        {.what = "divided by a sinogram",
         .input = {noise_stack(size.shape()), {}, 0, array},
         .in_place = true,
         .run = [=](auto& context, auto& in,
                    auto& out) { sino::normalize_into(context, in, out, options); },
         .reference = [=](const HostView& in) { return sino_combine(in, array, options.kind); }});
    trial.bytes += static_cast<double>(array.bytes());
    return trial;
}

MakeSized weight_trial(sino::Fade fade) {
    return [=](const Setting& setting, const StackSize& size) {
        const auto last = static_cast<double>(size.columns - 1);
        const double overlap = std::floor(2 * std::min(size.axis, last - size.axis));
        Trial trial = stack_trial(
            setting,
            {.what = concat(overlap, " columns faded"),
             .input = {noise_stack(size.shape()), {}, size.axis},
             .in_place = true,
             .run =
                 [=](auto& context, auto& in, auto& out) {
                     sino::weight_into(context, in, out, {size.axis, fade});
                 },
             .reference = [=](const HostView& in) { return sino_weight(in, size.axis, fade); }});
        trial.bytes *= overlap / (last + 1); // The other columns need not move.
        return trial;
    };
}

/// Few distinct values, so that ties are common.
HostArray tied_stack(const Shape& shape) {
    return HostArray::copy_of(random_array(DType::i16, shape, 1, -40, 40), DType::f32);
}

/// A noisy wave, with a dead column, a flickering one and a wide stripe that move with the slice.
HostArray striped_stack(const Shape& shape) {
    HostArray stack = random_array(DType::f32, shape, 1, -0.02, 0.02);
    const std::size_t columns = shape[2];
    std::size_t index = 0;
    for (float& value : stack.values<float>()) {
        const std::size_t row = index / columns;
        const std::size_t x = (index + row / shape[1]) % columns;
        const double turned = static_cast<double>(row) / static_cast<double>(shape[1]);
        const double wave = 1 + 0.3 * std::sin(2 * std::numbers::pi * turned +
                                               static_cast<double>(index++ % columns) / 90);
        const bool in_stripe = x >= columns / 2 && x < columns / 2 + 4;
        value = x == columns / 5 ? 0.4F
                                 : value * (x == 4 * columns / 5 ? 20.0F : 1.0F) +
                                       static_cast<float>(wave + (in_stripe ? 0.3 : 0));
    }
    return stack;
}

MakeSized stripes_trial(const sino::StripeOptions& options, HostArray (*make_input)(const Shape&)) {
    return [=](const Setting& setting, StackSize size) {
        size.slices = setting.quick ? std::min<std::size_t>(size.slices, 2) : size.slices;
        const bool all = options.method == sino::StripeMethod::all;
        // Values that only rounding parts may sort the other way.
        const Tolerance rounding{.absolute = 1e-4, .share = 0.995};
        return stack_trial(
            setting,
            {.what = all ? "dead, wide and narrow stripes removed" : "stripes removed",
             .input = {make_input(size.shape())},
             .run = [=](auto& context, auto& in,
                        auto& out) { sino::remove_stripes_into(context, in, out, options); },
             .reference =
                 [=](const HostView& in) {
                     return sino_remove_stripes(in, *options.size, options);
                 },
             .tolerance = all ? rounding : Tolerance{}});
    };
}

/// `shape` is (A, Z, N).
MakeTrial paganin_trial(const Shape& shape, double length, std::size_t skip_top = 0,
                        std::size_t skip_bottom = 0) {
    return [=](const Setting& setting) {
        const double delta_beta =
            4 * std::numbers::pi * length * length * 1e-12 * 20 / 1.23984199e-10;
        const sino::PaganinOptions options{delta_beta, 20, 0.1, 1, skip_top, skip_bottom};
        const std::size_t bytes = shape[1] * shape[2] * sizeof(float);
        const Shape used{setting.fit(setting.quick ? std::min<std::size_t>(shape[0], 5) : shape[0],
                                     3 * bytes, bytes),
                         setting.quick ? std::min<std::size_t>(shape[1], 512) : shape[1], shape[2]};
        return stack_trial(
            setting,
            {.what = concat("Paganin's filter of ", length, " pixels"),
             .input = {noise_stack(used)},
             .out_shape = sino::paganin_shape(used, options),
             .run = [=](auto& context, auto& in,
                        auto& out) { sino::paganin_into(context, in, out, options); },
             .reference =
                 [=](const HostView& in) {
                     return HostArray::copy_of(
                         sino_paganin(in, length).slice(1, skip_top, used[1] - skip_bottom));
                 },
             .tolerance = {.absolute = 1e-4}});
    };
}

Trial unsharp_trial(const Setting& setting, const StackSize& size) {
    const sino::UnsharpOptions options{.amount = 2, .sigma = 1.3};
    return stack_trial(
        setting, {.what = "sharpened",
                  .input = {noise_stack(size.shape())},
                  .in_place = true,
                  .run = [=](auto& context, auto& in,
                             auto& out) { sino::unsharp_into(context, in, out, options); },
                  .reference = [=](const HostView& in) { return sino_unsharp(in, options); }});
}

std::vector<Case> row_pass_cases() {
    const MakeSized nabu_weight = weight_trial(sino::Fade::nabu);
    return {
        {"sino-build",
         {small_stack("of several groups and chunks", build_trial, {2, 19, 1100})},
         {timed_stack("sino-build", build_trial, {}),
          timed_stack("sino-build", build_trial, {16, 4001, 2047}, "odd"),
          timed_stack("sino-build", build_trial, {256, 4000, 161}, "narrow"),
          timed_stack("sino-build", build_trial, {1, 40000, 2048}, "one")}},
        {"sino-halftomo",
         {small_stack("between columns and rows", halftomo_trial, {2, 35, 600, 100.3}),
          small_stack("beyond the edge", halftomo_trial, {2, 4, 300, -2.2})},
         {timed_stack("sino-halftomo", halftomo_trial, {}),
          timed_stack("sino-halftomo", halftomo_trial, {16, 4000, 2047, 247.3}, "left-fraction"),
          timed_stack("sino-halftomo", halftomo_trial, {16, 4001, 2048, 1800.3}, "odd-angles")}},
        {"sino-chebyshev",
         {small_stack("of rows longer than a chunk", chebyshev_trial, {2, 2, 4201})},
         {timed_stack("sino-chebyshev", chebyshev_trial, {}),
          timed_stack("sino-chebyshev", chebyshev_trial, {16, 4000, 2049}, "odd"),
          timed_stack("sino-chebyshev", chebyshev_trial, {128, 4000, 321}, "narrow"),
          timed_stack("sino-chebyshev", chebyshev_trial, {8, 4000, 5001}, "wide")}},
        {"sino-divide",
         {small_stack("of rows longer than a chunk", divide_trial, {2, 3, 2200})},
         {timed_stack("sino-divide", divide_trial, {}),
          timed_stack("sino-divide", divide_trial, {15, 4001, 2047}, "odd"),
          timed_stack("sino-divide", divide_trial, {3, 16000, 2048}, "few")}},
        {"sino-weight",
         {small_stack("on the right", weight_trial(sino::Fade::smooth), {2, 19, 61, 44.6})},
         {timed_stack("sino-weight", nabu_weight, {}),
          timed_stack("sino-weight", nabu_weight, {32, 4000, 2047, 300.3}, "left")}}};
}

Case stripes_case() {
    const MakeSized sorting = stripes_trial({.size = 21}, noise_stack);
    const auto all = [](std::size_t size, std::size_t large) {
        return stripes_trial({size, sino::StripeMethod::all, large}, striped_stack);
    };
    return {
        "sino-stripes",
        {small_stack("with ties", stripes_trial({.size = 6}, tied_stack), {2, 45, 11}),
         small_stack("of several stretches", stripes_trial({.size = 5}, tied_stack), {1, 3, 270}),
         small_stack("of several groups", stripes_trial({.size = 3}, tied_stack), {1, 2100, 9},
                     true),
         small_stack("beyond local memory", stripes_trial({.size = 3}, tied_stack), {1, 9001, 3},
                     true),
         small_stack("dead and wide", all(5, 11), {2, 24, 40})},
        {timed_stack("sino-stripes", sorting, {16, 1500}),
         timed_stack("sino-stripes-all", all(21, 61), {16, 1500}),
         timed_stack("sino-stripes", sorting, {8, 4001, 2560}, "long")},
        [](Random& random) {
            const StackSize size{2, random.between(1, 70), random.between(1, 40)};
            return small_stack(concat(size.shape()),
                               stripes_trial({.size = random.between(1, 11)}, tied_stack), size);
        }};
}

Case paganin_case() {
    return {
        "sino-paganin",
        {{"of lengths 3 and 5 times a power of two", paganin_trial({3, 65, 107}, 0.5, 20, 4)},
         {"of long rows", paganin_trial({1, 3, 6000}, 1), true},
         {"of long columns", paganin_trial({1, 512, 3}, 1), true}},
        {{"sino-paganin", paganin_trial({256, 2048, 2048}, 20)},
         {"sino-paganin-odd", paganin_trial({33, 2159, 2559}, 20), false, "sino-paganin"}},
        [](Random& random) {
            const Shape shape{random.between(1, 4), random.between(1, 60), random.between(1, 150)};
            return Variant{concat(shape), paganin_trial(shape, random.uniform(1, 6))};
        }};
}

} // namespace

std::vector<Case> sinogram_cases() {
    std::vector<Case> cases = row_pass_cases();
    cases.push_back(stripes_case());
    cases.push_back(paganin_case());
    cases.push_back(
        {"sino-unsharp", {small_stack("of several groups", unsharp_trial, {2, 5, 141})}});
    for (const std::vector<Case>& more : {reconstruction_cases(), scan_cases()}) {
        cases.insert(cases.end(), more.begin(), more.end());
    }
    return cases;
}

} // namespace powertrain::reference
