#include "reference/cases/resize.hpp"

#include "reference/cases/resize_trials.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

using ResizeChange = std::function<void(ResizeWork&)>;

ResizeWork changed(ResizeWork work, const ResizeChange& change) {
    change(work);
    return work;
}

/// With ImageNet's means, and its rule: the shorter side, and a window.
ResizeOptions classifier_options(std::size_t shortest, Size window) {
    return {.size = window,
            .shortest = shortest,
            .interpolation = Interpolation::cubic,
            .rounding = ResizeRounding::pillow,
            .scale = 1.0 / 255,
            .mean = {0.485F, 0.456F, 0.406F},
            .std = {0.229F, 0.224F, 0.225F},
            .layout = Layout::chw};
}

ResizeOptions from_video(YuvFormat format, YuvColours colours, ResizeOptions options) {
    options.yuv = format;
    options.colours = colours;
    return options;
}

std::vector<Variant> two_taps_to_test() {
    return {
        {"linear", resize_of({{29, 13}, {.size = {11, 17}, .swap_rb = true}, 3, DType::u8, 2})},
        {"linear of several groups and passes", resize_of({{1301, 50}, {.size = {1090, 37}}}),
         true},
        {"opencv halving",
         resize_of({{22, 10},
                    {.size = {11, 5}, .rounding = ResizeRounding::opencv, .dtype = DType::u8},
                    2})},
        {"u16 normalised to f16", resize_of({{9, 7},
                                             {.size = {21, 5},
                                              .letterbox = true,
                                              .pad = {1, 2000, 30000, 4},
                                              .swap_rb = true,
                                              .scale = 1.0 / 65535,
                                              .mean = {0.4F, 0.5F, 0.6F, 0},
                                              .std = {0.2F, 0.3F, 0.7F, 1},
                                              .layout = Layout::chw,
                                              .dtype = DType::f16},
                                             4,
                                             DType::u16})},
        {"nearest",
         resize_of(
             {{14, 5}, {.size = {18, 7}, .interpolation = Interpolation::nearest}, 1, DType::f32})},
        {"NV12",
         resize_of(
             {{26, 14}, from_video(YuvFormat::nv12, YuvColours::bt709, yolo_preset({19, 13}))})}};
}

std::vector<Variant> float_filters_to_test() {
    const ResizeOptions area{.size = {7, 2},
                             .interpolation = Interpolation::area,
                             .rounding = ResizeRounding::opencv,
                             .dtype = DType::u8};
    return {{"area of several chunks", resize_of({{1101, 5}, area})},
            {"area of several groups",
             resize_of(changed({{1400, 6}, area},
                               [](ResizeWork& work) {
                                   work.options.size = {300, 2};
                               })),
             true},
            {"antialias of several strips and bands",
             resize_of({{1000, 700}, {.size = {150, 130}, .antialias = true}}), true},
            {"antialias of odd rows",
             resize_of({{999, 90}, {.size = {150, 19}, .antialias = true}}), true},
            {"antialias", resize_of({{23, 17},
                                     {.size = {9, 11},
                                      .antialias = true,
                                      .letterbox = true,
                                      .pad = 0.5F,
                                      .layout = Layout::chw},
                                     2,
                                     DType::f32,
                                     2})},
            {"with alpha and nodata",
             resize_of({{23, 17},
                        {.size = {10, 19}, .weigh_by_alpha = true, .nodata = 3},
                        2,
                        DType::u16,
                        1,
                        5})}};
}

std::vector<Variant> fixed_filters_to_test() {
    const auto with = [](Size source, Size size, Interpolation filter, ResizeRounding rounding) {
        ResizeWork work{source, classifier_options(0, size)};
        work.options.shortest.reset();
        work.options.interpolation = filter;
        work.options.rounding = rounding;
        return resize_of(work);
    };
    using enum Interpolation;
    constexpr ResizeRounding pillow = ResizeRounding::pillow;
    return {{"cubic with a window", resize_of({{52, 39}, classifier_options(14, {11, 12})})},
            {"lanczos as torch, enlarging", with({9, 5}, {13, 23}, lanczos, ResizeRounding::torch)},
            {"Pillow's box, rows first", with({9, 41}, {11, 10}, area, pillow)},
            {"Pillow's nearest", with({14, 31}, {18, 7}, nearest, pillow)},
            {"cubic of several strips, chunks and bands",
             with({1999, 300}, {290, 270}, cubic, pillow), true},
            {"cubic of several tiles",
             with({900, 1300}, {200, 470}, cubic, ResizeRounding::pillow12), true},
            {"lanczos with alpha, from planes", resize_of({{21, 18},
                                                           {.size = {9, 8},
                                                            .layout_in = Layout::chw,
                                                            .weigh_by_alpha = true,
                                                            .interpolation = lanczos,
                                                            .rounding = pillow,
                                                            .dtype = DType::u8},
                                                           4})}};
}

std::vector<Variant> resizes_to_time() {
    const ResizeWork stretch{.source = {1920, 1080}, .options = {.size = {640, 672}}, .count = 64};
    const auto from_frames = [](const ResizeOptions& options) {
        return ResizeWork{.source = {1440, 1080}, .options = options, .count = 64};
    };
    const ResizeWork yolo = from_frames(yolo_preset({640, 640}));
    const ResizeWork antialias =
        from_frames({.size = {224, 224}, .antialias = true, .layout = Layout::chw});
    const ResizeWork model = from_frames(classifier_options(256, {224, 224}));
    std::vector<Variant> variants{
        {"resize-stretch", resize_of(stretch)},
        {"resize-yolo", resize_of(yolo)},
        {"resize-yolo-host", resize_from_pinned(yolo)},
        {"resize-nv12",
         resize_of(from_frames(from_video(YuvFormat::nv12, YuvColours::bt709, yolo.options)))},
        {"resize-antialias", resize_of(antialias)},
        {"resize-model", resize_of(model)}};

    std::string near;
    ResizeWork base;
    const auto add = [&](const std::string& name, const ResizeChange& change,
                         MakeTrial (*make)(const ResizeWork&) = resize_of) {
        variants.push_back(
            {.name = near + '-' + name, .make = make(changed(base, change)), .neighbour = near});
    };
    const auto add_awkward_shapes = [&](const std::string& name, const ResizeWork& work) {
        near = name;
        base = work;
        add("odd", [](ResizeWork& w) { w.source.width -= 3, w.options.size.width += 1; });
        add("grey", [](ResizeWork& w) { w.channels = 1; });
        add("rgba", [](ResizeWork& w) { w.channels = 4; });
        add("one", [](ResizeWork& w) { w.count = 1; });
        add("enlarge", [](ResizeWork& w) { w.source = {500, 375}; });
    };
    add_awkward_shapes("resize-stretch", stretch);
    add("u16", [](ResizeWork& w) { w.dtype = DType::u16, w.count = 32; });
    add("f32", [](ResizeWork& w) { w.dtype = DType::f32, w.count = 16; });
    add("to-u8", [](ResizeWork& w) { w.options.dtype = DType::u8; });
    add("nearest", [](ResizeWork& w) { w.options.interpolation = Interpolation::nearest; });

    add_awkward_shapes("resize-yolo", yolo);
    add("portrait", [](ResizeWork& w) { w.source = {810, 1080}; });
    add("to-f16", [](ResizeWork& w) { w.options.dtype = DType::f16; });
    add("from-chw", [](ResizeWork& w) { w.options.layout_in = Layout::chw; });
    add("normalised", [&](ResizeWork& w) {
        w.options.swap_rb = true;
        w.options.mean = model.options.mean;
        w.options.std = model.options.std;
    });
    const ResizeChange up_to_1600 = [](ResizeWork& w) { w.source = {1600, 1600}; };
    add("mixed", up_to_1600, mixed_batch_of);

    near = "resize-antialias";
    base = antialias;
    add("odd", [](ResizeWork& w) { w.source.width -= 3; });
    add("mild", [](ResizeWork& w) { w.options = {.size = {640, 480}, .antialias = true}; });
    add("area", [](ResizeWork& w) {
        w.options = {.size = {224, 224}, .interpolation = Interpolation::area};
    });

    near = "resize-model";
    base = model;
    add("odd", [](ResizeWork& w) { w.source.width -= 3; });
    add("small", [](ResizeWork& w) { w.source = {500, 375}; });
    add("large", [](ResizeWork& w) { w.source = {4032, 3024}, w.count = 16; });
    add("torch", [](ResizeWork& w) { w.options.rounding = ResizeRounding::torch; });
    add("lanczos", [](ResizeWork& w) { w.options.interpolation = Interpolation::lanczos; });
    add("rows-first", [](ResizeWork& w) { w.source = {640, 1920}, w.options.shortest.reset(); });
    add("mixed", up_to_1600, mixed_batch_of);
    return variants;
}

Variant any_resize(Random& random) {
    const Size source{random.between(1, 400), random.between(1, 90)};
    ResizeWork work{.source = source,
                    .options =
                        classifier_options(0, {random.between(1, 200), random.between(1, 70)}),
                    .count = random.between(1, 3)};
    work.options.shortest.reset();
    work.options.letterbox = random.between(0, 1) == 1;
    work.options.interpolation = static_cast<Interpolation>(random.between(0, 4));
    return {concat(source.width, 'x', source.height, " to ", work.options.size.width, 'x',
                   work.options.size.height),
            resize_of(work)};
}

Case resize_case() {
    Case result{.operation = "resize", .to_time = resizes_to_time(), .at_random = any_resize};
    for (const auto group : {two_taps_to_test, float_filters_to_test, fixed_filters_to_test}) {
        const std::vector<Variant> variants = group();
        result.to_test.insert(result.to_test.end(), variants.begin(), variants.end());
    }
    return result;
}

Case resize_batch_case() {
    const ResizeOptions patches{.background = PerChannel{9, 99, 199},
                                .multiple = 6,
                                .pixels = PixelRange{100, 400},
                                .rounding = ResizeRounding::opencv,
                                .patches = Patches{3, 2, 2}};
    return {
        .operation = "resize_batch",
        .to_test = {
            {"letterboxed", mixed_batch_of({{31, 31}, yolo_preset({19, 13}), 3, DType::u8, 3})},
            {"padded", mixed_batch_of({{40, 40}, classifier_options(9, {}), 3, DType::u8, 3})},
            {"on a background, in patches", mixed_batch_of({{31, 31}, patches, 4, DType::u8, 3})}}};
}

Case resize_boxes_case() {
    const ResizeOptions small = yolo_preset({5, 4});
    const ResizeWork people{.source = {1920, 1080},
                            .options = {.size = {128, 256},
                                        .rounding = ResizeRounding::opencv,
                                        .scale = 1.0 / 255,
                                        .layout = Layout::chw},
                            .count = 8};
    const ResizeWork as_pillow =
        changed(people, [](ResizeWork& work) { work.options.rounding = ResizeRounding::pillow; });
    return {.operation = "resize_boxes",
            .to_test = {{"of I420",
                         boxes_of({{26, 14},
                                   from_video(YuvFormat::i420, YuvColours::bt601_full, small),
                                   1,
                                   DType::u8,
                                   2},
                                  9, {13, 9})},
                        {"in two launches",
                         boxes_of({{31, 23}, small, 3, DType::u8, 2}, 1030, {13, 9}), true}},
            .to_time = {{"resize-boxes", boxes_of(people, 1000, {256, 512})},
                        {.name = "resize-boxes-repeated",
                         .make = boxes_of(people, 1000, {256, 512}, true),
                         .neighbour = "resize-boxes"},
                        {.name = "resize-boxes-pillow",
                         .make = boxes_of(as_pillow, 1000, {256, 512}),
                         .neighbour = "resize-boxes"}}};
}

Case warp_batch_case() {
    const ResizeOptions faces{.size = {112, 112}, .scale = 1.0 / 255, .layout = Layout::chw};
    return {.operation = "warp_batch",
            .to_test = {{"of several groups",
                         warps_of({{41, 29}, {.size = {139, 18}}}, 2, Border::fill)}},
            .to_time = {{"resize-warp", warps_of({{1920, 1080}, faces}, 1000, Border::fill)}}};
}

} // namespace

std::vector<Case> resize_cases() {
    return {resize_case(), resize_batch_case(), resize_boxes_case(), warp_batch_case()};
}

} // namespace powertrain::reference
