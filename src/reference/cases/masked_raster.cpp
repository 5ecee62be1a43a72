#include "reference/masked_raster.hpp"

#include <cmath>

#include "reference/cases/case.hpp"
#include "reference/cases/raster.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

/// An image of values from 0 to 6, of which 0 may be nodata or transparent.
struct MaskedScene {
    DType dtype = DType::u8;
    Shape shape{};
    bool mask = false;
    bool alpha = false;
    std::optional<double> nodata{};

    [[nodiscard]] MaskedPicture make() const {
        MaskedPicture image{HostArray::copy_of(random_array(DType::u8, shape, 1, 0, 6), dtype)};
        if (is_floating(dtype)) {
            const HostArray gap = HostArray::copy_of(HostView(std::array{NAN}, {}), dtype);
            copy_into(gap, image.pixels.select(0, 1).select(0, 1).select(0, 0));
        }
        image.mask = mask ? random_array(DType::u8, {shape[0], shape[1]}, 2, 0, 1) : HostArray();
        image.alpha = alpha ? std::optional(shape[2] - 1) : std::nullopt;
        return image;
    }
};

using MaskedWork = std::function<void(const MaskedImage& image, const MaskedImage& out)>;

Trial masked_trial(const Context& context, const MaskedPicture& image, Size size,
                   const MaskedWork& work, const std::function<MaskedPicture()>& expected) {
    const bool masked = image.mask.size() > 0;
    GuardedOutputs outputs(context);
    const MaskedImage out{
        outputs.add(image.pixels.dtype(), {size.height, size.width, image.pixels.extent(2)}),
        masked ? outputs.add(DType::u8, {size.height, size.width}) : Array()};
    const MaskedImage source{context.upload(image.pixels),
                             masked ? context.upload(image.mask) : Array(), image.alpha};
    return {
        .description =
            concat(image.pixels.shape(), ' ', image.pixels.dtype(), " to ", out.pixels.shape()),
        .run = [=] { work(source, out); },
        .reset = [=] { outputs.poison(); },
        .verify =
            [=] {
                require_blended({out.pixels.download(), masked ? out.mask.download() : HostArray()},
                                expected(), 6);
                outputs.require_margins_intact();
            },
        .bytes = static_cast<double>(image.pixels.bytes() + image.mask.bytes() + outputs.bytes())};
}

/// Rounds the width up and the height down, so that both kinds of stretch take part.
MakeTrial overview_of(const MaskedScene& scene, Reduction reduction = Reduction::mean) {
    return [=](const Setting& setting) {
        const MaskedPicture image = scene.make();
        const Size size{(scene.shape[1] + 1) / 2, scene.shape[0] / 2};
        const DownsampleOptions options{.nodata = scene.nodata, .reduction = reduction};
        return masked_trial(
            setting.context, image, size,
            [=, context = setting.context](const auto& from, const auto& to) {
                overview_into(context, from, to, options);
            },
            [=] { return overview(image, size, options); });
    };
}

MakeTrial masked_turn_of(const MaskedScene& scene, double angle) {
    return [=](const Setting& setting) {
        const MaskedPicture image = scene.make();
        const TransformOptions options{.angle = angle, .nodata = scene.nodata};
        return masked_trial(
            setting.context, image,
            transform_placement({scene.shape[1], scene.shape[0]}, options).canvas,
            [=, context = setting.context](const auto& from, const auto& to) {
                masked_transform_into(context, from, to, options);
            },
            [=] { return masked_transform(image, options); });
    };
}

Case overview_case() {
    const auto beside = [](const char* name, const MaskedScene& scene) {
        return Variant{.name = name, .make = overview_of(scene), .neighbour = "overview"};
    };
    return {
        .operation = "overview",
        .to_test = {{"u8 with a mask and alpha", overview_of({DType::u8, {7, 39, 2}, true, true})},
                    {"f64 with nodata", overview_of({DType::f64, {5, 9, 1}, false, false, 0})},
                    {"of several groups and runs",
                     overview_of({DType::f32, {19, 1101, 1}, false, false, 0}), true}},
        .to_time = {{"overview", overview_of({DType::u8, {4097, 4097, 1}})},
                    beside("overview-rgba", {DType::u8, {2049, 2049, 4}, false, true}),
                    beside("overview-rgb-mask", {DType::u8, {2049, 2049, 3}, true}),
                    beside("overview-f32-nodata", {DType::f32, {2049, 2049, 1}, false, false, 0})},
        .at_random = [](Random& random) {
            const Shape shape{random.between(2, 40), random.between(2, 90), 2};
            return Variant{to_string(shape), overview_of({DType::u8, shape, true, true})};
        }};
}

Case masked_turn_case() {
    return {.operation = "masked transform",
            .to_test = {{"u8 with a mask and alpha",
                         masked_turn_of({DType::u8, {9, 21, 2}, true, true}, 0.34)},
                        {"of several groups and runs",
                         masked_turn_of({DType::u8, {6, 601, 2}, true, true}, 0.021), true}}};
}

} // namespace

std::vector<Case> masked_raster_cases() {
    return {overview_case(), masked_turn_case()};
}

} // namespace powertrain::reference
