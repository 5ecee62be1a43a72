#include <algorithm>
#include <numbers>
#include <numeric>

#include "runtime/tuning.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/support.hpp"

namespace powertrain::test::tomography {
namespace {

using Method = std::function<Array(const Reader& sinograms, const sino::FbpOptions& options)>;

sino::IterativeOptions iterated(const sino::FbpOptions& options, std::size_t iterations) {
    return {options.axis,     options.angles, options.size,
            options.halftomo, options.region, iterations};
}

std::vector<std::pair<std::string, Method>> all_methods(std::size_t iterations) {
    return {
        {"fbp", [](auto& in, auto& options) { return sino::fbp(context(), in, options); }},
        {"fourier", [](auto& in, auto& options) { return sino::fourier(context(), in, options); }},
        {"sirt",
         [=](auto& in, auto& options) {
             return sino::sirt(context(), in, iterated(options, 10 * iterations));
         }},
        {"cgls", [=](auto& in, auto& options) {
             return sino::cgls(context(), in, iterated(options, iterations));
         }}};
}

HostArray disc_rows(double radius, const std::vector<double>& angles, std::size_t columns,
                    double axis) {
    return reference::project_discs(std::vector<reference::Disc>{{0, 0, radius}}, angles, columns,
                                    axis);
}

double mean_of(const std::vector<float>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

const sino::PaganinOptions short_filter{
    .delta_beta = 50, .energy = 30, .distance = 0.2, .pixel_size = 3.25};

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("every method gives a disc the value 1, in half-tomography too") {
        for (const auto& [name, method] : all_methods(12)) {
            const std::string title = name;
            INFO(title);
            const HostArray half_turn = disc_rows(16, reference::even_angles(60, 180), 48, 24.25);
            CHECK(mean_of(within(method(half_turn, {.axis = 24.25}).download(), 11)) ==
                  doctest::Approx(1).epsilon(0.005));
            for (const double axis : {24.3, 6.7}) {
                const HostArray turn = disc_rows(20, reference::even_angles(120, 360), 32, axis);
                const HostArray slice = method(turn, {.axis = axis, .halftomo = true}).download();
                CHECK(slice.shape() == Shape{49, 49});
                CHECK(mean_of(within(slice, 15)) == doctest::Approx(1).epsilon(0.005));
            }
        }
    }

    TEST_CASE("under every method, a region and a lone slice have the bits of the whole stack") {
        const HostArray stack = random_array(DType::f32, {9, 15, 37}, 2);
        stack.select(0, 1).values<float>()[55] = NAN;
        for (const auto& [name, method] : all_methods(2)) {
            const std::string title = name;
            INFO(title);
            const HostArray whole = method(stack, {.axis = 17.3}).download();
            CHECK(std::isnan(whole.select(0, 1).values<float>()[18 * 37 + 18]));
            for (const sino::Region& region : {sino::Region{5, 30, 17, 26}, {36, 37, 0, 37}}) {
                const HostView crop =
                    whole.slice(1, region.top, region.bottom).slice(2, region.left, region.right);
                CHECK(mismatch(
                          method(stack.select(0, 2), {.axis = 17.3, .region = region}).download(),
                          crop.select(0, 2)) == "");
            }
        }
    }

    TEST_CASE("a Fourier slice has the same bits however the grid is cut into bands") {
        const HostArray stack = random_array(DType::f32, {8, 15, 300}, 2);
        const Context narrow;
        runtime::set_tuned(narrow, "sino.fourier.band", 1);
        const HostArray whole = sino::fourier(context(), stack.select(0, 5)).download();
        CHECK(mismatch(sino::fourier(narrow, stack).download().select(0, 5), whole) == "");
    }

    TEST_CASE("a missing wedge weighs as one usual gap, and repeated angles are no wedge") {
        std::vector<double> angles = reference::even_angles(140, 140);
        CHECK(sino::missing_wedge(angles, 180) == doctest::Approx(41));
        for (const double weight : sino::angle_weights(angles, 180)) {
            CHECK(weight == doctest::Approx(std::numbers::pi / 140));
        }
        angles = reference::even_angles(36, 360);
        angles.push_back(360.001);
        CHECK(sino::missing_wedge(angles, 180) == 0);
        CHECK(sino::missing_wedge(std::vector<double>{7}, 180) == 0);
    }

    TEST_CASE("the default fade gives opposite rays the sum 1") {
        const HostArray ones = floats(std::vector<float>(12, 1), {1, 12});
        const HostArray factors = sino::weight(context(), ones, {7.5}).download();
        for (std::size_t x = 4; x < 12; ++x) {
            CHECK(factors.values<float>()[x] + factors.values<float>()[15 - x] ==
                  doctest::Approx(1));
        }
    }

    TEST_CASE("a ray along the edge of a wide slice takes its exact share") {
        const Array ones = context().empty(DType::f32, {2048, 2048});
        fill(context(), ones, 1);
        const HostArray row =
            sino::project(context(), ones, {.count = 1, .axis = 1026.3}).download();
        CHECK(std::abs(row.values<float>()[2] - 0.2 * 2048) < 0.02);
    }

    TEST_CASE("CGLS leaves an empty slice empty, and finds a slice from its projections") {
        const HostArray slices = random_array(DType::f32, {2, 8, 8}, 3);
        std::fill_n(slices.values<float>().begin(), 64, 0.0F);
        const Array rows = sino::project(context(), slices, {.count = 30, .columns = 14});
        CHECK(mismatch(sino::cgls(context(), rows, {.size = 8, .iterations = 150}).download(),
                       slices, {.absolute = 1e-3}) == "");
    }

    TEST_CASE("CGLS stays at the least squares of noisy rows, however long it runs") {
        const HostArray rows(DType::f32, {2, 4, 16});
        for (std::size_t index = 0; index < rows.size(); ++index) {
            rows.values<float>()[index] = static_cast<float>(index * 37 % 101) / 101;
        }
        const auto after = [&](std::size_t steps) {
            return sino::cgls(context(), rows, {.iterations = steps}).download();
        };
        CHECK(mismatch(after(600), after(150), {.absolute = 1e-4}) == "");
    }

    TEST_CASE("a slab with the rows that Paganin's filter reaches agrees with the whole") {
        const std::size_t reach = sino::paganin_reach(short_filter);
        CHECK(reach == 26);
        const Array frames = on_device(random_array(DType::f32, {3, 90, 21}, 4, 0.2, 1));
        sino::PaganinOptions slab = short_filter;
        slab.skip_top = slab.skip_bottom = reach;
        CHECK(
            mismatch(
                sino::paganin(context(), frames.slice(1, 40 - reach, 44 + reach), slab).download(),
                sino::paganin(context(), frames, short_filter).slice(1, 40, 44).download(),
                {.absolute = 3e-4}) == "");
    }

    TEST_CASE("the full set of filters removes a stripe that is too wide for sorting") {
        HostArray rows = random_array(DType::f32, {40, 120}, 5, 0.99, 1.01);
        for (std::size_t index = 0; index < rows.size(); ++index) {
            rows.values<float>()[index] += index % 120 >= 50 && index % 120 < 54 ? 0.5F : 0;
        }
        const auto left_by = [&](sino::StripeMethod method) {
            const HostArray out = sino::remove_stripes(context(), rows, {5, method, 11}).download();
            return largest_error({out.values<float>().begin(), out.values<float>().end()}, 1);
        };
        CHECK(left_by(sino::StripeMethod::sort) > 0.4);
        CHECK(left_by(sino::StripeMethod::all) < 0.02);
    }

    TEST_CASE("the full set of filters bridges dead columns, unless a third would be bridged") {
        for (const std::size_t spacing : {7, 40}) {
            const HostArray rows = random_array(DType::f32, {1, 40, 120}, 5, 0.9, 1.1);
            for (std::size_t index = 0; index < rows.size(); ++index) {
                if (index % 120 % spacing == 5) {
                    rows.values<float>()[index] = 0.4F;
                }
            }
            const sino::StripeOptions options{5, sino::StripeMethod::all, 11};
            CHECK(mismatch(sino::remove_stripes(context(), rows, options).download(),
                           reference::sino_remove_stripes(rows, 5, options),
                           {.absolute = 1e-4, .share = 0.995}) == "");
        }
    }

    TEST_CASE("steps that stream in pieces give the bits of one call on the device") {
        const Context& ctx = context();
        const HostArray stack = random_array(DType::f32, {2, 1100, 1100}, 6, 0.5, 1.5);
        const sino::NormalizeOptions divide{sino::Normalization::division,
                                            on_device(stack.select(0, 1))};
        const std::vector<std::function<Array(const Reader&)>> steps{
            [&](auto& in) { return sino::build(ctx, in); },
            [&](auto& in) { return sino::build(ctx, in, {.halftomo = true, .axis = 900.5}); },
            [&](auto& in) { return sino::normalize(ctx, in.slice(0, 0, 1), divide); },
            [&](auto& in) { return sino::weight(ctx, in, {900.5}); },
            [&](auto& in) { return sino::filter(ctx, in); }};
        const Reader stored(DType::f32, stack.shape(),
                            [&](const Shape& origin, const MutableHostView& part) {
                                Reader(stack).read(origin, part);
                            });
        for (const auto& step : steps) {
            const HostArray wanted = step(on_device(stack)).download();
            CHECK(mismatch(step(stored).download(), wanted) == "");
            CHECK(mismatch(step(stack).download(), wanted) == "");
        }
    }

    TEST_CASE("bad arguments to the methods and filters are refused by name") {
        const Context& ctx = context();
        const HostArray stack = HostArray::zeros(DType::f32, {2, 4, 8});
        const auto refuses = [](const std::string& expected, const std::function<void()>& action) {
            const std::string message = error_of(action);
            CHECK_MESSAGE(contains(message, expected), message);
        };
        refuses("the region 2:9,0:8", [&] {
            sino::fourier(ctx, stack, {.region = {{2, 9, 0, 8}}});
        });
        refuses("iterations", [&] { sino::sirt(ctx, stack, {.iterations = 0}); });
        refuses("nonnegative", [&] { sino::cgls(ctx, stack, {.nonnegative = true}); });
        refuses("square slices", [&] { sino::project(ctx, stack, {.count = 3}); });
        refuses("needs the angles", [&] { sino::project(ctx, stack.slice(2, 0, 4), {}); });
        refuses("energy is missing", [&] { sino::paganin(ctx, stack, {.delta_beta = 1}); });
        refuses("distance must be", [&] { sino::paganin(ctx, stack, {1, 1, -1, 1}); });
        refuses("in micrometres", [&] { sino::paganin(ctx, stack, {100, 20, 0.1, 1e-6}); });
        refuses("leaves none", [&] { sino::paganin(ctx, stack, {1, 1, 1, 1, 2, 2}); });
        refuses("sigma", [&] { sino::unsharp(ctx, stack, {.sigma = 0}); });
        refuses("odd", [&] { sino::remove_stripes(ctx, stack, {.large = 60}); });
        refuses("snr", [&] { sino::remove_stripes(ctx, stack, {.snr = NAN}); });
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
