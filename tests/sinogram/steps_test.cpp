#include <limits>

#include "sinogram/support.hpp"

namespace powertrain::test::tomography {
namespace {

using sino::Normalization;
using sino::Stitch;

/// Tiny, odd, and wider than a work-group's chunk.
Shape random_stack_shape(Random& random, int round) {
    return {random.between(1, 10), random.between(2, 9),
            round % 8 == 0 ? random.between(2000, 4500) : random.between(3, 90)};
}

HostArray stitched(const HostView& sinogram, double axis, Stitch mode = Stitch::exact) {
    return sino::stitch(context(), on_device(sinogram), {axis, mode}).download();
}

/// The values as a view with an offset and gaps along every axis, in a frame of 7s.
struct Framed {
    explicit Framed(const HostView& values, bool columns_apart)
        : whole(context().empty(DType::f32, {values.extent(0) + 1, values.extent(1) + 2,
                                             values.extent(2) + 5, columns_apart ? 2 : 1})),
          view(whole.select(3, 0)
                   .slice(0, 1, values.extent(0) + 1)
                   .slice(1, 1, values.extent(1) + 1)
                   .slice(2, 3, values.extent(2) + 3)) {
        fill(context(), whole, 7);
        view.upload(values);
    }

    [[nodiscard]] bool frame_is_intact() const {
        fill(context(), view, 7);
        return mismatch(whole.download(), random_array(DType::f32, whole.shape(), 0, 7, 7)).empty();
    }

    Array whole;
    Array view;
};

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("the sino commands give nabu's results") {
        check_goldens(test_file("golden/sinogram"));
    }

    TEST_CASE("build transposes bit for bit") {
        Random random(1);
        for (int round = 0; round < 16; ++round) {
            const HostArray bits =
                random_array(DType::u32, random_stack_shape(random, round), round);
            const HostView radios(bits.data(), {DType::f32, bits.shape()});
            const HostArray out = sino::build(context(), on_device(radios)).download();
            CHECK(mismatch(HostView(out.data(), {DType::u32, out.shape()}), bits.swap_axes(0, 1)) ==
                  "");
        }
    }

    TEST_CASE("stitching follows the worked examples") {
        const HostArray rows = floats({1, 2, 3, 4, 10, 20, 30, 40}, {2, 4});
        CHECK(mismatch(stitched(rows, 2.5, Stitch::nabu), floats({1, 2, 3, 30, 20, 10}, {1, 6})) ==
              "");
        CHECK(mismatch(stitched(rows, 2.25), floats({1, 2, 41.0F / 3, 25, 15}, {1, 5}), rounding) ==
              "");
        CHECK(sino::stitched_axis(4, {2.25}) == 2.25);
        CHECK(sino::stitched_axis(4, {0.75}) == 1.75);
        CHECK(sino::stitched_axis(8, {5, Stitch::nabu}) == 5.5);
    }

    TEST_CASE("the overlap is not half a pixel off, on either side (algotom 13, tomopy 226)") {
        std::vector<float> right(16);
        std::vector<float> left(16);
        for (int x = 0; x < 8; ++x) {
            left[7 - x] = right[x] = static_cast<float>(x);
            left[15 - x] = right[8 + x] = 10.5F - static_cast<float>(x);
        }
        CHECK(mismatch(stitched(floats(right, {2, 8}), 5.25),
                       floats({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {1, 11}), rounding) == "");
        CHECK(mismatch(stitched(floats(left, {2, 8}), 1.75),
                       floats({10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, {1, 11}), rounding) == "");
    }

    TEST_CASE("stitching matches the reference for any axis") {
        Listener listener;
        Random random(2);
        for (int round = 0; round < 160; ++round) {
            const HostArray stack =
                random_array(DType::f32, random_stack_shape(random, round), round);
            const Stitch mode = round % 2 == 0 ? Stitch::exact : Stitch::nabu;
            const auto last = static_cast<double>(stack.extent(2) - 1);
            double axis =
                mode == Stitch::exact ? random.uniform(0, last) : random.uniform(-last, 2 * last);
            axis = round % 3 == 0 ? std::round(2 * axis) / 2 : axis;
            axis = round % 7 == 0 || std::abs(axis - last / 2) < 1 ? last * (round / 2 % 2) : axis;
            INFO(concat(stack.shape(), " about ", axis, " in round ", round));
            const Array out =
                sino::build(listener.context, listener.context.upload(stack.swap_axes(0, 1)),
                            {.halftomo = true, .axis = axis, .stitch = mode});
            CHECK(mismatch(out.download(), reference::sino_stitch(stack, axis, mode), rounding) ==
                  "");
        }
        CHECK(contains(listener.heard, "central columns are invented"));
        CHECK(contains(listener.heard, "odd number of angles"));
    }

    TEST_CASE("exact stitching keeps a constant, and reads no pixel without a share") {
        const HostArray rows = random_array(DType::f32, {5, 20}, 0, 3, 3);
        for (std::size_t row = 0; row < 5; ++row) {
            rows.values<float>()[row * 20 + 19] = NAN;
        }
        CHECK(mismatch(stitched(rows, 14.5), random_array(DType::f32, {3, 30}, 0, 3, 3),
                       rounding) == "");
    }

    TEST_CASE("weights match the worked example and the reference") {
        const Array ones = on_device(floats(std::vector<float>(8, 1), {1, 8}));
        CHECK(mismatch(sino::weight(context(), ones, {5, sino::Fade::nabu}).download(),
                       floats({1, 1, 1, 1, 1, 2.0F / 3, 1.0F / 3, 0}, {1, 8}), rounding) == "");
        Random random(3);
        for (int round = 0; round < 32; ++round) {
            const HostArray stack =
                random_array(DType::f32, random_stack_shape(random, round), round);
            const sino::Fade fade = round % 2 == 0 ? sino::Fade::nabu : sino::Fade::smooth;
            const double axis = random.uniform(0.5, static_cast<double>(stack.extent(2)) - 1.5);
            const Array array = on_device(stack);
            const HostArray wanted = reference::sino_weight(stack, axis, fade);
            CHECK(mismatch(sino::weight(context(), array, {axis, fade}).download(), wanted,
                           rounding) == "");
            sino::weight_into(context(), array, array, {axis, fade});
            CHECK(mismatch(array.download(), wanted, rounding) == "");
        }
    }

    TEST_CASE("normalisation matches the reference") {
        Random random(4);
        for (int round = 0; round < 24; ++round) {
            const HostArray stack =
                random_array(DType::f32, random_stack_shape(random, round), round);
            INFO(to_string(stack.shape()));
            CHECK(mismatch(sino::normalize(context(), on_device(stack)).download(),
                           reference::sino_chebyshev(stack), rounding) == "");
            const std::array<Shape, 3> shapes{Shape{stack.extent(2)}, Shape{1, stack.extent(2)},
                                              Shape{stack.extent(1), stack.extent(2)}};
            const HostArray array = random_array(DType::f32, shapes[round % 3], 99, 0.5, 2);
            for (const Normalization kind : {Normalization::subtraction, Normalization::division}) {
                CHECK(mismatch(
                          sino::normalize(context(), on_device(stack), {kind, on_device(array)})
                              .download(),
                          reference::sino_combine(stack, array, kind), {.relative = 3e-7}) == "");
            }
        }
    }

    TEST_CASE("chebyshev keeps its precision along a long row with a large mean") {
        const HostArray row = random_array(DType::f32, {1, 300001}, 5, 1000, 1001);
        CHECK(mismatch(sino::normalize(context(), on_device(row)).download(),
                       reference::sino_chebyshev(row), {.absolute = 3e-4}) == "");
    }

    TEST_CASE("a NaN spreads over its row only, and division by zero follows IEEE") {
        constexpr float infinity = std::numeric_limits<float>::infinity();
        const HostArray rows = floats({1, NAN, 3, -1, 0, 2}, {2, 3});
        const HostArray fitted = sino::normalize(context(), on_device(rows)).download();
        CHECK(mismatch(fitted.select(0, 0), floats({NAN, NAN, NAN}, {3})) == "");
        CHECK(mismatch(fitted.select(0, 1), reference::sino_chebyshev(rows.select(0, 1)),
                       rounding) == "");
        const Array zeros = context().zeros(DType::f32, {3});
        CHECK(mismatch(sino::normalize(context(), on_device(rows), {Normalization::division, zeros})
                           .download(),
                       floats({infinity, NAN, infinity, -infinity, NAN, infinity}, {2, 3})) == "");
    }

    TEST_CASE("counts below the dark level give no NaN (mantidimaging 953)") {
        const auto counts = [](const std::vector<std::uint16_t>& values) {
            return context().upload(values, {1, 1, 3});
        };
        const Array out =
            sino::correct(context(), counts({90, 100, 600}), counts({1100, 1100, 1100}),
                          {.darks = counts({100, 100, 100})});
        CHECK(mismatch(out.download(), floats({13.8155F, 13.8155F, 0.693147F}, {1, 1, 3}),
                       {.relative = 1e-6}) == "");
        const Array transmission = sino::correct(context(), counts({0, 500, 1500}),
                                                 counts({1000, 1000, 1000}), {.minus_log = false});
        CHECK(mismatch(transmission.download(), floats({0, 0.5F, 1.5F}, {1, 1, 3}), rounding) ==
              "");
    }

    TEST_CASE("correction matches the reference, and transposes in the same pass") {
        Random random(6);
        for (int round = 0; round < 9; ++round) {
            const DType dtype = std::array{DType::u8, DType::u16, DType::f32}[round % 3];
            const Shape shape = random_stack_shape(random, round);
            const HostArray radios = random_array(dtype, shape, 1, 20, 255);
            const HostArray flats =
                random_array(dtype, {1 + round, shape[1], shape[2]}, 2, 200, 250);
            const HostArray darks = random_array(dtype, {1, shape[1], shape[2]}, 3, 0, 10);
            const Array out =
                context().empty(DType::f32, {shape[1], shape[0], shape[2]}).swap_axes(0, 1);
            sino::correct_into(context(), on_device(radios), on_device(flats), out,
                               {.darks = on_device(darks.select(0, 0))});
            CHECK(mismatch(out.download(), reference::sino_correct(radios, flats, darks),
                           rounding) == "");
        }
    }

    TEST_CASE("stripe removal matches the reference exactly, with ties and any median") {
        Random random(7);
        for (int round = 0; round < 12; ++round) {
            const Shape shape{random.between(1, 3), round == 0 ? 9001 : random.between(1, 70),
                              round == 0 ? 3 : random.between(1, 40)};
            const HostArray stack =
                round % 2 == 0
                    ? random_array(DType::f32, shape, round, -1, 1)
                    : HostArray::copy_of(random_array(DType::i8, shape, round, -2, 2), DType::f32);
            const std::size_t size = random.between(1, 22);
            INFO(concat(shape, " with a median of ", size));
            CHECK(mismatch(sino::remove_stripes(context(), on_device(stack), {size}).download(),
                           reference::sino_remove_stripes(stack, size)) == "");
        }
        for (const auto& [columns, size] : {std::pair{30, 5}, {1999, 19}, {2000, 20}, {2001, 21}}) {
            const HostArray stack = random_array(DType::f32, {1, 2, columns}, 1);
            CHECK(mismatch(sino::remove_stripes(context(), on_device(stack)).download(),
                           reference::sino_remove_stripes(stack, size)) == "");
        }
    }

    TEST_CASE("every step takes strided views, in place where it can, and allocates nothing warm") {
        const Context& ctx = context();
        const HostArray stack = random_array(DType::f32, {3, 12, 21}, 8, 0.5, 1.5);
        const Array frame = on_device(random_array(DType::f32, {12, 21}, 9, 1, 2));
        using Step = std::function<void(const Array&, const Array&)>;
        const std::vector<std::pair<Shape, Step>> steps{
            {stack.shape(), [&](auto& in, auto& out) { sino::weight_into(ctx, in, out, {4.3}); }},
            {stack.shape(), [&](auto& in, auto& out) { sino::normalize_into(ctx, in, out); }},
            {stack.shape(),
             [&](auto& in, auto& out) {
                 sino::normalize_into(ctx, in, out, {Normalization::division, frame});
             }},
            {stack.shape(), [&](auto& in, auto& out) { sino::correct_into(ctx, in, frame, out); }},
            {stack.shape(), [&](auto& in, auto& out) { sino::remove_stripes_into(ctx, in, out); }},
            {stack.shape(), [&](auto& in, auto& out) { sino::filter_into(ctx, in, out); }},
            {{12, 3, 21}, [&](auto& in, auto& out) { sino::build_into(ctx, in, out); }},
            {{3, 6, 31}, [&](auto& in, auto& out) { sino::stitch_into(ctx, in, out, {15.2}); }},
            {{3, 21, 21}, [&](auto& in, auto& out) { sino::back_project_into(ctx, in, out); }},
            {{3, 21, 21}, [&](auto& in, auto& out) { sino::fbp_into(ctx, in, out); }}};
        for (std::size_t index = 0; index < steps.size(); ++index) {
            INFO("step ", index);
            const Step& step = steps[index].second;
            const Array dense_in = on_device(stack);
            const Array dense = ctx.zeros(DType::f32, steps[index].first);
            const HostArray zeros = dense.download();
            step(dense_in, dense);
            const std::size_t buffers = ctx.memory_usage().allocations;
            CHECK(host_allocations([&] { step(dense_in, dense); }) == 0);
            CHECK(ctx.memory_usage().allocations == buffers);
            for (const bool columns_apart : {false, true}) {
                const Framed in(stack, columns_apart);
                const Framed out(zeros, columns_apart);
                step(in.view, out.view);
                CHECK(mismatch(out.view.download(), dense.download()) == "");
                CHECK(out.frame_is_intact());
                if (dense.shape() == stack.shape()) {
                    step(in.view, in.view);
                    CHECK(mismatch(in.view.download(), dense.download()) == "");
                    CHECK(in.frame_is_intact());
                }
            }
        }
    }

    TEST_CASE("bad arguments to the steps are refused by name") {
        const Context& ctx = context();
        const auto zeros = [&](const Shape& shape) { return ctx.zeros(DType::f32, shape); };
        const Array stack = zeros({2, 4, 8});
        const std::vector<std::pair<std::string, std::function<void()>>> cases{
            {"(angles, rows, columns), got (4, 8)",
             [&] {
                 sino::build(ctx, zeros({4, 8}));
             }},
            {"empty",
             [&] {
                 sino::build(ctx, zeros({4, 0, 8}));
             }},
            {"must be f32, not u16",
             [&] {
                 sino::build(ctx, ctx.zeros(DType::u16, {1, 2, 3}));
             }},
            {"axis is missing", [&] { sino::build(ctx, stack, {.halftomo = true}); }},
            {"only with halftomo", [&] { sino::build(ctx, stack, {.axis = 6}); }},
            {"finite", [&] { sino::stitch(ctx, stack, {NAN}); }},
            {"over the limit",
             [&] {
                 sino::stitch(ctx, stack, {1e18, Stitch::nabu});
             }},
            {"at least 2 angles",
             [&] {
                 sino::stitch(ctx, zeros({1, 8}), {6});
             }},
            {"at least 2 columns",
             [&] {
                 sino::stitch(ctx, zeros({2, 1}), {0});
             }},
            {"too central",
             [&] {
                 sino::stitch(ctx, zeros({2, 4}), {2, Stitch::nabu});
             }},
            {"off the detector", [&] { sino::stitch(ctx, stack, {7.1}); }},
            {"no overlap", [&] { sino::weight(ctx, stack, {6.6}); }},
            {"at least 3 columns",
             [&] {
                 sino::normalize(ctx, zeros({4, 2}));
             }},
            {"need an array", [&] { sino::normalize(ctx, stack, {Normalization::division}); }},
            {"not (3, 8)",
             [&] {
                 sino::normalize(ctx, stack, {Normalization::division, zeros({3, 8})});
             }},
            {"overlaps the array",
             [&] {
                 sino::normalize_into(ctx, stack, stack,
                                      {Normalization::division, stack.select(0, 0)});
             }},
            {"the same view",
             [&] { sino::filter_into(ctx, stack.slice(1, 0, 3), stack.slice(1, 1, 4)); }},
            {"must be f32 (2, 8, 8)",
             [&] {
                 sino::fbp_into(ctx, stack, zeros({2, 8, 9}));
             }},
            {"flats must be one or more frames of (4, 8)",
             [&] {
                 sino::correct(ctx, stack, zeros({4, 7}));
             }},
            {"from 1 to 255", [&] { sino::remove_stripes(ctx, stack, {0}); }},
            {"3 angles for 4 rows",
             [&] {
                 sino::fbp(ctx, stack, {.angles = {0, 1, 2}});
             }},
            {"angle 1 is nan",
             [&] {
                 sino::fbp(ctx, stack, {.angles = {0, NAN, 2, 3}});
             }},
            {"at least 4 angles", [&] {
                 sino::find_axis(ctx, zeros({3, 40}));
             }}};
        for (const auto& [expected, action] : cases) {
            const std::string message = error_of(action);
            CHECK_MESSAGE(contains(message, expected), message);
        }
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
