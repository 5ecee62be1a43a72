#include "sinogram/support.hpp"

namespace powertrain::test::tomography {
namespace {

/// A stack that repeats three sinograms, so that a wrapped index lands on other values.
struct HugeStack {
    explicit HugeStack(std::size_t elements)
        : stack(context().empty(DType::f32, {elements / (angles * columns) + 2, angles, columns})) {
        refill();
    }

    void refill() const {
        stack.slice(0, 0, 3).upload(period);
        for (std::size_t done = 3; done < stack.extent(0); done *= 2) {
            const std::size_t count = std::min(done, stack.extent(0) - done);
            copy_into(context(), stack.slice(0, 0, count), stack.slice(0, done, done + count));
        }
    }

    /// `wanted` is the result for the three sinograms.
    void check(const Array& out, const HostView& wanted,
               reference::Tolerance tolerance = rounding) const {
        for (const std::size_t slice : {0UL, stack.extent(0) / 2 + 1, stack.extent(0) - 1}) {
            CHECK(mismatch(out.select(0, slice).download(), wanted.select(0, slice % 3),
                           tolerance) == "");
        }
    }

    static constexpr std::size_t angles = 126;
    static constexpr std::size_t columns = 127;
    HostArray period = random_array(DType::f32, {3, angles, columns}, 1, 0.5, 1.5);
    Array stack;
};

} // namespace

TEST_SUITE("large" * doctest::skip()) {

    TEST_CASE("the tomography steps past 2^31 and 2^32 elements") {
        const Context& ctx = context();
        for (const unsigned bits : {31U, 32U}) {
            const HugeStack huge(std::size_t{1} << bits);
            const Array& stack = huge.stack;
            const HostArray& period = huge.period;
            {
                const Array radios = sino::build(ctx, stack);
                huge.check(radios.swap_axes(0, 1), period);
                huge.check(sino::build(ctx, radios, {.halftomo = true, .axis = 125.3}),
                           reference::sino_stitch(period, 125.3, sino::Stitch::exact));
            }
            huge.check(sino::normalize(ctx, stack), reference::sino_chebyshev(period));
            const auto division = sino::Normalization::division;
            huge.check(sino::normalize(ctx, stack, {division, stack.select(0, 1)}),
                       reference::sino_combine(period, period.select(0, 1), division));
            huge.check(sino::correct(ctx, stack, stack.slice(0, 0, 3)),
                       reference::sino_correct(period, period,
                                               HostArray::zeros(DType::f32, period.shape())));
            huge.check(sino::remove_stripes(ctx, stack), reference::sino_remove_stripes(period, 5));
            const HostArray filtered = reference::sino_filter(period, sino::Filter::ramp);
            huge.check(sino::filter(ctx, stack), filtered);
            huge.check(
                sino::fbp(ctx, stack),
                reference::sino_back_project(filtered, {63, reference::even_angles(126, 180), 127}),
                {.absolute = 2e-5, .share = 0.999});
            sino::weight_into(ctx, stack, stack, {100});
            huge.check(stack, reference::sino_weight(period, 100, sino::Fade::smooth));
            ctx.trim();
        }
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
