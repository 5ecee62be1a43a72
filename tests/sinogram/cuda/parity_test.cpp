#include "cuda/sinogram.hpp"
#include "sinogram/support.hpp"

namespace powertrain::test::tomography {

TEST_SUITE("sinogram") {

    TEST_CASE("the sinogram passes agree with the CUDA originals, in both forms") {
        if (!needs_cuda()) {
            return;
        }
        using cuda::SinoStep;
        Listener listener;
        const Context& ctx = listener.context;
        for (const auto& [angles, axis] : {std::pair{70UL, 280.5}, {71UL, 40.3}, {38UL, 300.0}}) {
            const HostArray stack = random_array(DType::f32, {19, angles, 333}, 1);
            const HostArray radios = HostArray::copy_of(stack.swap_axes(0, 1));
            const HostArray array = random_array(DType::f32, {angles, 333}, 2, 0.5, 1.5);
            const Array in = ctx.upload(stack);
            const std::vector<std::pair<SinoStep, Array>> ours{
                {SinoStep::transpose, sino::build(ctx, ctx.upload(radios))},
                {SinoStep::stitch,
                 sino::build(ctx, ctx.upload(radios), {true, axis, sino::Stitch::nabu})},
                {SinoStep::weight, sino::weight(ctx, in, {axis, sino::Fade::nabu})},
                {SinoStep::chebyshev, sino::normalize(ctx, in)},
                {SinoStep::subtract,
                 sino::normalize(ctx, in, {sino::Normalization::subtraction, ctx.upload(array)})},
                {SinoStep::divide,
                 sino::normalize(ctx, in, {sino::Normalization::division, ctx.upload(array)})}};
            for (const auto& [step, result] : ours) {
                const bool from_radios = step == SinoStep::transpose || step == SinoStep::stitch;
                for (const bool fair : {false, true}) {
                    cuda::SinoOriginal original(
                        {step, 19, angles, 333,
                         (from_radios ? radios : stack).values<float>().data(), axis,
                         array.values<float>().data()},
                        fair);
                    original.run();
                    const HostArray theirs(DType::f32, result.shape());
                    original.download(theirs.values<float>());
                    CHECK(mismatch(result.download(), theirs, rounding) == "");
                }
            }
        }
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
