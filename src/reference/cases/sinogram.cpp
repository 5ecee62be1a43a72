#include "reference/sinogram.hpp"
#include "reference/cases/checks.hpp"
#include "reference/compare.hpp"
#include "reference/random.hpp"
#include "sinogram/axis_scores.hpp"
#include "sinogram/stitch.hpp"

namespace powertrain::selftest {
namespace {

constexpr reference::Tolerance sino_rounding{.absolute = 1e-5, .relative = 1e-5};

HostArray small_stack() {
    return reference::random_array(DType::f32, {3, 5, 21}, 1, 0.5, 1.5);
}

void check_sino_build(const Context& context) {
    const HostArray stack = small_stack();
    const Array radios = context.upload(stack.swap_axes(0, 1));
    reference::require_match("transposed", sino::build(context, radios).download(), stack);
    for (const auto& [axis, mode] : {std::pair{15.3, sino::Stitch::exact},
                                     {4.6, sino::Stitch::exact},
                                     {-2.2, sino::Stitch::nabu}}) {
        const Array out =
            context.empty(DType::f32, sino::stitch_shape(stack.shape(), {axis, mode}));
        sino::stitch_quietly(context, radios.swap_axes(0, 1), out, {axis, mode});
        reference::require_match("stitched", out.download(),
                                 reference::sino_stitch(stack, axis, mode), sino_rounding);
    }
}

void check_sino_normalize(const Context& context) {
    const HostArray stack = small_stack();
    const Array in = context.upload(stack);
    reference::require_match("chebyshev", sino::normalize(context, in).download(),
                             reference::sino_chebyshev(stack), sino_rounding);
    constexpr auto division = sino::Normalization::division;
    reference::require_match(
        "division", sino::normalize(context, in, {division, in.select(0, 1)}).download(),
        reference::sino_combine(stack, stack.select(0, 1), division), sino_rounding);
    sino::weight_into(context, in, in, {.axis = 14.6});
    reference::require_match("weight", in.download(),
                             reference::sino_weight(stack, 14.6, sino::Fade::nabu), sino_rounding);
}

void check_sino_correct(const Context& context) {
    const HostArray radios = reference::random_array(DType::f32, {5, 3, 21}, 1, 200, 900);
    const HostArray flats = reference::random_array(DType::f32, {3, 3, 21}, 2, 900, 1100);
    const HostArray darks = reference::random_array(DType::f32, {2, 3, 21}, 3, 90, 110);
    const Array out = sino::correct(context, context.upload(radios), context.upload(flats),
                                    {.darks = context.upload(darks)});
    reference::require_match("attenuation", out.download(),
                             reference::sino_correct(radios, flats, darks), sino_rounding);
}

void check_sino_stripes(const Context& context) {
    const HostArray stack = reference::random_array(DType::f32, {1, 7, 9}, 1, -1, 1);
    reference::require_match("sorted medians",
                             sino::remove_stripes(context, context.upload(stack)).download(),
                             reference::sino_remove_stripes(stack, 5));
}

void check_sino_fbp(const Context& context) {
    // Slices that fill the lanes and some that are left; tiles that see an edge and some that do
    // not.
    const HostArray stack = reference::random_array(DType::f32, {10, 3, 201}, 1);
    const HostArray filtered = reference::sino_filter(stack, sino::Filter::ramp);
    for (const double axis : {4.3, 100.3}) {
        const reference::SliceGeometry geometry{axis, {10, 65, 140}, 11};
        const Array slices =
            sino::fbp(context, context.upload(stack), {axis, geometry.angles, geometry.size});
        reference::require_match("slices", slices.download(),
                                 reference::sino_back_project(filtered, geometry), sino_rounding);
    }
}

void check_sino_axis(const Context& context) {
    const HostArray halves = reference::random_array(DType::f32, {2, 7, 10}, 1);
    const Array both = context.upload(halves);
    const Array first = sino::blurred(context, both.slice(0, 0, 1), 1, 1);
    const Array second = sino::blurred(context, both.slice(0, 1, 2), 1, 1);
    const HostArray own = reference::sino_blur(halves.select(0, 0), 1, 1);
    const HostArray opposite = reference::sino_blur(halves.select(0, 1), 1, 1);

    const std::vector<double> seams = sino::seam_scores(context, first, 7, 11, 2);
    std::vector<double> wanted;
    for (int quarters = 14; quarters <= 22; ++quarters) {
        wanted.push_back(reference::sino_seam_score(own, quarters / 4.0));
    }
    reference::require_match("180 degrees", {seams, {seams.size()}}, {wanted, {wanted.size()}},
                             sino_rounding);

    const std::vector<double> overlaps = sino::overlap_scores(context, first, second);
    wanted.clear();
    for (int twice_axis = 0; twice_axis <= 18; ++twice_axis) {
        wanted.push_back(reference::sino_overlap_score(own, opposite, twice_axis));
    }
    reference::require_match("360 degrees", {overlaps, {overlaps.size()}},
                             {wanted, {wanted.size()}}, sino_rounding);
}

} // namespace

std::vector<Check> sinogram_checks() {
    return {{"sino-build", check_sino_build},     {"sino-normalize", check_sino_normalize},
            {"sino-correct", check_sino_correct}, {"sino-stripes", check_sino_stripes},
            {"sino-fbp", check_sino_fbp},         {"sino-axis", check_sino_axis}};
}

} // namespace powertrain::selftest

std::vector<powertrain::reference::Case> powertrain::reference::sinogram_cases() {
    return selftest::as_cases(selftest::sinogram_checks());
}
