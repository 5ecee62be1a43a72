// The steps that a job on a scan takes beyond correction and back-projection.

#include <algorithm>

#include "reference/scan.hpp"
#include "sinogram/axis_scores.hpp"
#include "sinogram/support.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::test::tomography {
namespace {

void set_to(const MutableHostView& part, std::uint16_t count) {
    copy_into(HostView(&count, {DType::u16, part.shape(), Strides{}}), part);
}

/// Attenuation (A, Z, N) of a sample whose axis is `axis_of(row)`.
HostArray phantom_radios(const std::vector<reference::Disc>& discs,
                         const std::vector<double>& angles, const Shape& frame,
                         const std::function<double(double)>& axis_of) {
    HostArray radios(DType::f32, {angles.size(), frame[0], frame[1]});
    for (std::size_t row = 0; row < frame[0]; ++row) {
        copy_into(
            reference::project_discs(discs, angles, frame[1], axis_of(static_cast<double>(row))),
            radios.select(1, row));
    }
    return radios;
}

/// A file of attenuation, and what jobs on it say.
struct PhantomFile : Listener {
    explicit PhantomFile(const HostView& radios) { io::write_npy(path, radios); }

    TempFolder folder;
    std::filesystem::path path = folder / "scan.npy";
};

HostArray built_from(const NpyScan& files, io::BuildSinogramsOptions options) {
    options.scan = files.options.scan;
    Listener quiet;
    io::build_sinograms(quiet.context, files.path, files.folder / "built.npy", options);
    return io::read_npy(files.folder / "built.npy");
}

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("a dead pixel, a blank projection and a lit dark neither move the axis nor show") {
        const RawScan raw{.darks = random_array(DType::u16, {3, 5, 48}, 2, 95, 105)};
        const HostArray clean = raw.expected_slices();
        set_to(raw.radios.select(1, 2).select(1, 30), 100);
        set_to(raw.flats.select(1, 2).select(1, 30), 100);
        set_to(raw.radios.select(0, 11), 100);
        set_to(raw.darks.select(0, 1), 30000);
        NpyScan files(raw);
        Listener listener;
        const HostArray got = io::reconstruct_slices(listener.context, files.path, files.options);
        const HostArray repaired = reference::sino_repair(
            raw.radios.select(1, 2), raw.flats.select(1, 2), raw.darks.select(1, 2));
        CHECK(
            mismatch(got.slice(0, 2, 3),
                     reference::sino_back_project(
                         reference::sino_filter(repaired.reshape({1, 40, 48}), sino::Filter::ramp),
                         {raw.axis, raw.angles, 48}),
                     slice_rounding) == "");
        CHECK(mismatch(got, clean, {.absolute = 0.01}) == ""); // Half of the sample's attenuation.
        CHECK(contains(listener.heard, "39 bad pixels; interpolated up to 1 blank projection in a "
                                       "slice; left out up to 1 dark"));
        CHECK(std::abs(io::find_scan_axis(listener.context, files.path, files.options) -
                       raw.axis) <= 0.25);
        files.options.scan.repair = false;
        CHECK(mismatch(files.slices(), raw.expected_slices(), {.absolute = 1e-4, .share = 0.99}) ==
              "");
    }

    TEST_CASE("a run of flats without the beam is left out, though it is half of them") {
        const Array radios = on_device(floats({50, 25}, {2, 1, 1}));
        const Array flats = on_device(floats({100, 100, 1, 1}, {4, 1, 1}));
        const Array repairs = context().empty(DType::u32, {1, 5});
        const Array got = sino::correct(context(), radios, flats,
                                        {.minus_log = false,
                                         .radio_frames = {2, 3},
                                         .flat_frames = {0, 1, 4, 5},
                                         .repair = true,
                                         .repairs = repairs});
        CHECK(mismatch(got.download(), floats({0.5, 0.25}, {2, 1, 1}), rounding) == "");
        CHECK(repairs.download().values<std::uint32_t>()[2] == 2);
    }

    TEST_CASE("the scores of the axis are the reference's") {
        const HostArray halves = random_array(DType::f32, {2, 7, 10}, 1);
        const Array first = sino::blurred(context(), on_device(halves.slice(0, 0, 1)), 1, 1);
        const Array second = sino::blurred(context(), on_device(halves.slice(0, 1, 2)), 1, 1);
        const HostArray own = reference::sino_blur(halves.select(0, 0), 1, 1);
        const HostArray opposite = reference::sino_blur(halves.select(0, 1), 1, 1);
        double axis = 3.5;
        for (const double score : sino::seam_scores(context(), first, 7, 11, 2)) {
            CHECK(score == doctest::Approx(reference::sino_seam_score(own, axis)).epsilon(1e-5));
            axis += 0.25;
        }
        int twice_axis = 0;
        for (const double score : sino::overlap_scores(context(), first, second)) {
            CHECK(score ==
                  doctest::Approx(reference::sino_overlap_score(own, opposite, twice_axis++))
                      .epsilon(1e-5));
        }
        CHECK(Shape{static_cast<std::size_t>(4 * axis), twice_axis} == Shape{23, 19});
    }

    TEST_CASE("the axis is found anywhere, for any order of angles, or refused") {
        // It is small and far from the axis, so it moves by 2 columns in the last step.
        const std::vector<reference::Disc> speck{{3, 40, 9, 0.1}, {5, 44, 3, 0.1}};
        std::vector<double> golden(200);
        std::generate(golden.begin(), golden.end(),
                      [angle = 0.0]() mutable { return angle += 111.246118; });
        for (const auto& angles :
             {reference::even_angles(60, 180), reference::even_angles(176, 176), golden}) {
            PhantomFile file(phantom_radios(speck, angles, {1, 400}, [](double) { return 70.3; }));
            CHECK(
                std::abs(io::find_scan_axis(file.context, file.path, {.scan = {.angles = angles}}) -
                         70.3) <= 0.5);
        }
        const Array far =
            on_device(reference::project_discs(speck, reference::even_angles(60, 180), 400, 70.3));
        CHECK(
            contains(error_of([&] { sino::find_axis(context(), far, {.search = 20}); }), "--axis"));
        for (const bool full_turn : {false, true}) {
            const Array noise = on_device(random_array(DType::f32, {3, 60, 200}, 1));
            CHECK(contains(error_of([&] { sino::find_axis(context(), noise, {full_turn}); }),
                           "--axis"));
        }
        const std::vector<reference::Disc> cylinder{{0, 0, 220, 0.002}};
        const Array wider_than_the_view = on_device(
            reference::project_discs(cylinder, reference::even_angles(60, 180), 400, 250));
        CHECK(std::abs(sino::find_axis(context(), wider_than_the_view) - 250) <= 0.5);
        fill(context(), far.select(0, 0), NAN);
        CHECK(contains(error_of([&] { sino::find_axis(context(), far); }), "NaN"));
    }

    TEST_CASE("a drifting beam, a row without one, or slits do not move the axis") {
        const HostArray noise = random_array(DType::f32, {90, 3, 200}, 1, -1, 1);
        const std::vector<std::function<double(const Shape&, double, double)>> faults{
            [](const Shape& at, double p, double) {
                return p + 0.002 * static_cast<double>(at[2]);
            },
            [](const Shape& at, double p, double) {
                return p + 2e-5 * static_cast<double>(at[0] * at[2]);
            },
            [](const Shape& at, double p, double random) {
                const auto wander = std::sin(static_cast<double>(at[0]) / 13);
                return at[1] > 0 ? p : random + 0.02 * wander * static_cast<double>(at[2]);
            },
            [](const Shape& at, double p, double random) { return at[2] < 15 ? 2 * random : p; }};
        for (const double arc : {180, 360}) {
            for (const auto& fault : faults) {
                const HostArray radios = phantom_radios(reference::disc_phantom(60, 0.003),
                                                        reference::even_angles(90, arc), {3, 200},
                                                        [](double) { return 111.3; });
                for (std::size_t index = 0; float& value : radios.values<float>()) {
                    const double random = noise.values<float>()[index];
                    value = static_cast<float>(
                        fault(index_in(radios.shape(), index++), value + 0.003 * random, random));
                }
                CAPTURE(&fault - faults.data());
                const Array sinograms = on_device(radios).swap_axes(0, 1);
                CHECK(std::abs(sino::find_axis(context(), sinograms, {arc == 360}) - 111.3) <= 0.5);
            }
        }
    }

    TEST_CASE("a tilted axis is found, and each slice is made about its own") {
        const auto axis_of = [](double row) { return 29 + row / 5; };
        PhantomFile file(phantom_radios(reference::disc_phantom(24, 0.02),
                                        reference::even_angles(60, 180), {21, 64}, axis_of));
        const auto plan = io::plan_reconstruction(file.context, file.path);
        CHECK(std::abs(plan.axis - 29) < 0.3);
        CHECK(std::abs(plan.last_axis.value_or(0) - 33) < 0.3);
        CHECK(contains(file.heard, "tilted"));
        CHECK(
            mismatch(io::reconstruct_slices(context(), file.path, {.axis = 29, .last_axis = 33})
                         .slice(0, 15, 16),
                     io::reconstruct_slices(context(), file.path, {.slices = {15, 16}, .axis = 32}),
                     slice_rounding) == "");

        // Under a slight tilt, the slices 8 to 15 share the axis of their middle in any range.
        CHECK(mismatch(io::reconstruct_slices(context(), file.path,
                                              {.slices = {6, 19}, .axis = 31, .last_axis = 31.1})
                           .slice(0, 2, 10),
                       io::reconstruct_slices(context(), file.path,
                                              {.slices = {8, 16}, .axis = 31 + 0.1 * 11.5 / 20}),
                       slice_rounding) == "");
    }

    TEST_CASE(
        "a full turn without angles is noticed, and a symmetric half turn is not taken for one") {
        const auto last_angle = [](const std::vector<reference::Disc>& discs,
                                   const std::vector<double>& angles) {
            PhantomFile file(phantom_radios(discs, angles, {1, 64}, [](double) { return 31.5; }));
            return io::plan_reconstruction(file.context, file.path, {.axis = 31.5})
                .scan.angles.back();
        };
        const std::vector<reference::Disc> lopsided{{12, 3, 9, 0.05}, {-4, -9, 6, 0.1}};
        CHECK(last_angle(lopsided, reference::even_angles(120, 360)) == 357);
        CHECK(last_angle(lopsided, reference::even_angles(121, 363)) == 360);
        CHECK(last_angle({{0, 14, 9, 0.05}, {0, -9, 12, 0.05}}, reference::even_angles(120, 180)) ==
              178.5);
    }

    TEST_CASE("a full turn about an offset axis is level without halftomo") {
        PhantomFile file(phantom_radios({{0, 0, 36, 0.01}}, reference::even_angles(180, 360),
                                        {1, 64}, [](double) { return 40; }));
        const HostArray slice =
            io::reconstruct_slices(file.context, file.path, {.scan = {.arc = 360}, .axis = 40});
        CHECK(largest_error(within(slice, 30), 0.01) < 2e-4);
        CHECK(contains(file.heard, "--halftomo"));

        const io::ScanOptions with_a_gap{.arc = 360, .skip = {{30, 36}}};
        const HostArray rest =
            io::reconstruct_slices(file.context, file.path, {.scan = with_a_gap});
        CHECK(largest_error(within(rest, 20), 0.01) < 1e-3);
        CHECK(std::abs(io::find_scan_axis(file.context, file.path,
                                          {.scan = with_a_gap, .halftomo = true}) -
                       40) <= 0.25);
    }

    TEST_CASE("zingers, bins and filters reach across slabs and ranges of slices") {
        const NpyScan files({.slices = 61, .angles = reference::even_angles(5, 180)});
        io::BuildSinogramsOptions options{.projections = {.zingers = 0.01, .bin = 2}};
        const Array transmission =
            sino::correct(context(), files.scan.radios, on_device(files.scan.flats),
                          {on_device(files.scan.darks), false});
        const Array wanted = on_device(
            reference::sino_bin(reference::sino_remove_zingers(transmission.download(), 0.01), 2));
        const auto check = [&](const Array& filtered, const reference::Tolerance& tolerance) {
            const Array attenuation = context().empty(DType::f32, filtered.shape());
            sino::attenuation_into(context(), filtered, attenuation);
            const HostArray whole = attenuation.swap_axes(0, 1).download();
            io::BuildSinogramsOptions some = options;
            CHECK(mismatch(built_from(files, some), whole, rounding) == "");
            some.memory = 8U << 10U;
            CHECK(mismatch(built_from(files, some), whole, tolerance) == "");
            some.slices = {50, 55};
            CHECK(mismatch(built_from(files, some), whole.slice(0, 25, 27), tolerance) == "");
        };
        check(wanted, rounding);
        options.projections = {0.01, 2, 30, 30, 0.1, 3.25, {{1, 0.5}}};
        check(sino::unsharp(context(), sino::paganin(context(), wanted, {30, 30, 0.1, 6.5}),
                            {1, 0.5}),
              {.absolute = 3e-4});
        CHECK(files.folder.names().size() == 4);
    }

    TEST_CASE("integer slices span percentiles of the whole scan, in any range of slices") {
        NpyScan files;
        files.options.projections.pixel_size = 2;
        files.options.volume = {.per_cm = true, .circle = true, .region = {{4, 48, 0, 40}}};
        const HostArray values = files.slices();
        CHECK(mismatch(values,
                       reference::sino_finish(files.scan.expected_slices(), DType::f32,
                                              {5000, sino::Circle{23.5, 23.5, 21.75}})
                           .slice(2, 4, 48)
                           .slice(1, 0, 40),
                       {.absolute = 0.01}) == "");
        std::vector<float> sorted(values.values<float>().begin(), values.values<float>().end());
        std::sort(sorted.begin(), sorted.end());
        files.options.volume.dtype = DType::u16;
        files.options.slices = {3, 4};
        const auto range = io::plan_reconstruction(context(), files.path, files.options)
                               .range.value_or(std::array{0.0, 1.0});
        CHECK(range[0] == doctest::Approx(std::lerp(sorted[8], sorted[9], 0.799)).epsilon(1e-4));
        CHECK(range[1] ==
              doctest::Approx(std::lerp(sorted[8790], sorted[8791], 0.201)).epsilon(1e-4));
        CHECK(mismatch(files.slices(),
                       reference::sino_finish(values.slice(0, 3, 4), DType::u16, {.range = range}),
                       {.absolute = 1}) == "");
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
