#include <algorithm>

#include "sinogram/axis_scores.hpp"
#include "sinogram/support.hpp"

namespace powertrain::test::tomography {
namespace {

constexpr std::array all_filters{sino::Filter::ramp, sino::Filter::shepp_logan, sino::Filter::hann};

Array centred_disc(double radius, const std::vector<double>& angles, std::size_t columns,
                   double axis) {
    const std::vector<reference::Disc> disc{{0, 0, radius}};
    return on_device(reference::project_discs(disc, angles, columns, axis));
}

Array noisy_phantom(double radius, const std::vector<double>& angles, std::size_t columns,
                    double axis) {
    const HostArray rows = reference::project_discs(reference::disc_phantom(radius, 1 / radius),
                                                    angles, columns, axis);
    Random random(columns);
    for (float& value : rows.values<float>()) {
        value += static_cast<float>(random.uniform(-0.01, 0.01));
    }
    return on_device(rows);
}

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("the filter matches the reference at every length of transform") {
        for (const int columns : {2, 3, 4, 7, 16, 17, 50, 200, 513, 2560, 9000}) {
            const HostArray stack = random_array(
                DType::f32, {columns % 3 == 0 ? 1 : 9, 1 + columns % 4, columns}, columns);
            const sino::Filter filter = all_filters[columns % 5 % 3];
            INFO(to_string(stack.shape()));
            CHECK(mismatch(sino::filter(context(), on_device(stack), {filter}).download(),
                           reference::sino_filter(stack, filter), {.absolute = 1e-6}) == "");
        }
    }

    TEST_CASE("back-projection matches the reference for any angles, axis and size") {
        Random random(1);
        for (int round = 0; round < 14; ++round) {
            const Shape shape{round == 0 ? 19 : random.between(1, 10),
                              round == 1 ? 600 : random.between(1, 20), random.between(2, 50)};
            const HostArray stack = random_array(DType::f32, shape, round);
            reference::SliceGeometry geometry{random.uniform(0, static_cast<double>(shape[2])),
                                              std::vector<double>(shape[1]),
                                              random.between(1, round < 2 ? 20 : 70)};
            std::generate(geometry.angles.begin(), geometry.angles.end(),
                          [&] { return random.uniform(-400, 400); });
            INFO(concat(shape, " to ", geometry.size));
            const reference::Tolerance tolerance{.absolute = 2e-5};
            CHECK(mismatch(sino::back_project(context(), on_device(stack),
                                              {geometry.axis, geometry.angles, geometry.size})
                               .download(),
                           reference::sino_back_project(stack, geometry), tolerance) == "");
            CHECK(mismatch(sino::fbp(context(), on_device(stack),
                                     {geometry.axis, geometry.angles, geometry.size})
                               .download(),
                           reference::sino_back_project(
                               reference::sino_filter(stack, sino::Filter::ramp), geometry),
                           tolerance) == "");
        }
    }

    TEST_CASE("a slice has the same bits alone as in a stack, whatever the others hold") {
        const HostArray stack = random_array(DType::f32, {11, 1100, 37}, 2);
        stack.select(0, 1).values<float>()[40] = NAN;
        const Array all = on_device(stack);
        const HostArray together = sino::fbp(context(), all).download();
        CHECK(std::isnan(together.select(0, 1).values<float>()[18 * 37 + 18]));
        for (const auto& [begin, end] : {std::pair{0, 1}, {2, 5}, {3, 8}, {10, 11}, {2, 11}}) {
            CHECK(mismatch(sino::fbp(context(), all.slice(0, begin, end)).download(),
                           together.slice(0, begin, end)) == "");
        }
    }

    TEST_CASE("a lone slice keeps its bits where rounding spreads eight pixels over nine columns") {
        const Array stack = on_device(random_array(DType::f32, {8, 6, 300}, 3));
        const std::vector<double> angles{0, 0.01, 1, 90, 179.99, 180};
        // Positions below 128 keep this fraction, and those above round up to a whole column.
        const sino::BackProjectOptions options{.axis = 100.5 - 0x1p-17, .angles = angles};
        CHECK(mismatch(sino::back_project(context(), stack.slice(0, 0, 1), options).download(),
                       sino::back_project(context(), stack, options).slice(0, 0, 1).download()) ==
              "");
    }

    TEST_CASE("a disc has the value 1 for every filter, count of angles and arc (tomopy 629)") {
        for (const auto& [count, arc] : {std::pair{180, 180}, {360, 180}, {180, 360}, {360, 360}}) {
            const std::vector<double> angles = reference::even_angles(count, arc);
            for (const sino::Filter filter : all_filters) {
                const Array slice = sino::fbp(context(), centred_disc(40, angles, 128, 63.5),
                                              {.angles = angles, .filter = filter});
                CHECK(largest_error(within(slice.download(), 30), 1) < 1e-3);
            }
        }
    }

    TEST_CASE("the default axis is the middle of the detector (tomopy 409)") {
        const Array sinogram = centred_disc(40, reference::even_angles(180, 180), 128, 63.5);
        const std::vector<float> values = within(sino::fbp(context(), sinogram).download(), 60);
        const std::vector<float> turned(values.rbegin(), values.rend());
        CHECK(mismatch(floats(values, {values.size()}), floats(turned, {turned.size()}),
                       {.absolute = 1e-5}) == "");
        CHECK(sino::find_axis(context(), sinogram) == 63.5);
    }

    TEST_CASE("half-tomography about a fractional axis leaves no seam, on either side") {
        for (const double axis : {60.3, 10.7}) {
            for (const int count : {360, 361}) {
                const std::vector<double> angles = reference::even_angles(count, 360);
                const Array turn = centred_disc(50, angles, 72, axis);
                const Array stitched = sino::fbp(context(), sino::stitch(context(), turn, {axis}),
                                                 {.axis = sino::stitched_axis(72, {axis}),
                                                  .angles = {angles.begin(), angles.end() - 180}});
                const Array weighted = sino::fbp(context(), turn, {.axis = axis, .halftomo = true});
                CHECK(stitched.shape() == Shape{121, 121});
                CHECK(weighted.shape() == stitched.shape());
                CHECK(largest_error(within(stitched.download(), 40), 1) < 0.002);
                CHECK(largest_error(within(weighted.download(), 40), 1) < 0.006);
            }
        }
    }

    TEST_CASE("half-tomography of an uneven sample gives the slice of a full-width scan") {
        const auto discs = reference::disc_phantom(55);
        const auto project = [&](std::size_t count, double arc, std::size_t columns, double axis) {
            return on_device(
                reference::project_discs(discs, reference::even_angles(count, arc), columns, axis));
        };
        for (const auto& [axis, wide_axis] : {std::pair{60.3, 60.3}, {10.7, 59.7}}) {
            const sino::FbpOptions options{.axis = wide_axis, .filter = sino::Filter::hann};
            const Array stitched = sino::stitch(context(), project(360, 360, 72, axis), {axis});
            const std::vector<float> got =
                within(sino::fbp(context(), stitched, options).download(), 45);
            const std::vector<float> wanted = within(
                sino::fbp(context(), project(180, 180, 121, wide_axis), options).download(), 45);
            CHECK(mismatch(floats(got, {got.size()}), floats(wanted, {got.size()}),
                           {.absolute = 0.1}) == "");
        }
    }

    TEST_CASE("the scores of trial axes match their definitions") {
        for (const Shape& shape : {Shape{24, 20}, Shape{37, 45}, Shape{9, 64}}) {
            const HostArray rows = random_array(DType::f32, shape, 3);
            const Array stack = on_device(rows.reshape({1, shape[0], shape[1]}));
            const HostArray smooth = reference::sino_blur(rows, 3, 1);
            const int last = 2 * static_cast<int>(shape[1]) - 2;
            for (const int first : {0, last / 2 - 2, last - 4}) {
                const std::vector<double> scores = sino::seam_scores(
                    context(), sino::blurred(context(), stack, 3, 1), first, first + 4, 2);
                for (int trial = 0; trial <= 8; ++trial) {
                    CHECK(scores[trial] == doctest::Approx(reference::sino_seam_score(
                                                               smooth, first / 2.0 + trial / 4.0))
                                               .epsilon(1e-4));
                }
            }
            const std::vector<double> scores =
                sino::overlap_scores(context(), sino::blurred(context(), stack, 3, 1),
                                     sino::blurred(context(), stack, 0, 2));
            const HostArray sharper = reference::sino_blur(rows, 0, 2);
            for (int trial = 0; trial <= last; trial += 3) {
                CHECK(scores[trial] ==
                      doctest::Approx(reference::sino_overlap_score(smooth, sharper, trial))
                          .epsilon(1e-4));
            }
        }
    }

    TEST_CASE("the axis of a half turn is found within a quarter of a pixel") {
        const std::vector<double> angles = reference::even_angles(200, 180);
        for (const auto& [columns, axis] :
             {std::pair{256, 127.5}, {256, 141.3}, {255, 99.9}, {64, 34.6}}) {
            const Array sinogram = noisy_phantom(columns * 0.36, angles, columns, axis);
            CHECK(std::abs(sino::find_axis(context(), sinogram) - axis) <= 0.25);
        }
    }

    TEST_CASE("the axis of a full turn is found within a tenth of a pixel, on either side") {
        for (const auto& [count, axis] :
             {std::pair{240, 130.3}, {240, 21.6}, {241, 140.85}, {240, 80.0}}) {
            const Array sinogram =
                noisy_phantom(110, reference::even_angles(count, 360), 160, axis);
            CHECK(std::abs(sino::find_axis(context(), sinogram, {.full_turn = true}) - axis) <=
                  0.1);
        }
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
