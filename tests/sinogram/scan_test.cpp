#include <algorithm>
#include <utility>

#include "io/npy_stream.hpp"
#include "sinogram/support.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test::tomography {
namespace {

/// A 360° scan whose detector sees a little over half of the sample.
RawScan half_scan(std::vector<double> angles) {
    return {.slices = 3, .columns = 34, .axis = 21.3, .angles = std::move(angles)};
}

/// A scan of attenuation with this many slices, written without holding it.
void write_tall_scan(const std::filesystem::path& path, std::size_t slices) {
    const HostArray frame = random_array(DType::f32, {1, slices, 128}, 1);
    io::NpyWriter writer(path, DType::f32, {16, slices, 128});
    for (std::size_t angle = 0; angle < 16; ++angle) {
        writer.write({angle, 0, 0}, frame);
    }
    writer.commit();
}

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("a raw scan becomes the reference's slices, about the axis that is found") {
        NpyScan files;
        CHECK(mismatch(files.slices(), files.scan.expected_slices(), slice_rounding) == "");
        CHECK(io::plan_reconstruction(context(), files.path,
                                      {.scan = {.arc = 180, .correct = false}, .axis = 20})
                  .axis == 20);
        files.options.axis.reset();
        const io::ReconstructReport plan =
            io::plan_reconstruction(context(), files.path, files.options);
        CHECK(std::abs(plan.axis - files.scan.axis) <= 0.25);
        CHECK(plan.shape == Shape{5, 48, 48});
        CHECK(plan.scan.flats == 3);

        const HostArray all = files.slices();
        files.options.slices = {3, 5};
        CHECK(mismatch(files.slices(), all.slice(0, 3, 5)) == "");
    }

    TEST_CASE("the steps run in their order, and the result does not depend on the slabs") {
        RawScan raw = half_scan(reference::even_angles(40, 360));
        NpyScan files(
            {.slices = 19, .columns = raw.columns, .axis = raw.axis, .angles = raw.angles});
        files.options.stripes = sino::StripeOptions{};
        files.options.normalize = sino::NormalizeOptions{};
        files.options.halftomo = true;
        const HostArray whole = files.slices();

        const Array corrected =
            sino::correct(context(), on_device(files.scan.radios), on_device(files.scan.flats),
                          {on_device(files.scan.darks)});
        const Array clean = sino::normalize(
            context(), sino::remove_stripes(context(), sino::build(context(), corrected)));
        CHECK(mismatch(whole,
                       sino::fbp(context(), sino::stitch(context(), clean, {raw.axis}), {raw.axis})
                           .download(),
                       rounding) == "");

        std::size_t fewer_slabs = 20;
        for (const std::size_t kibibytes : {64, 200, 500}) {
            std::vector<std::size_t> progress;
            files.options.memory = kibibytes << 10U;
            files.options.progress = [&](std::size_t done, std::size_t) {
                progress.push_back(done);
            };
            const auto report = io::reconstruct_scan(context(), files.path,
                                                     files.folder / "out.npy", files.options);
            CHECK(mismatch(io::read_npy(files.folder / "out.npy"), whole) == "");
            CHECK(report.slabs > 1);
            CHECK(report.slabs < std::exchange(fewer_slabs, report.slabs));
            CHECK(std::is_sorted(progress.begin(), progress.end()));
            CHECK(progress.back() == 19);
        }
    }

    TEST_CASE("half-tomography follows the angles: closed, backwards, wrapped or shuffled") {
        const std::vector<double> plain = reference::even_angles(120, 360);
        std::vector<std::vector<double>> lists(5, plain);
        lists[1].push_back(360);
        std::reverse(lists[2].begin(), lists[2].end());
        std::rotate(lists[3].begin(), lists[3].begin() + 60, lists[3].end());
        for (std::size_t index = 0; index < 120; ++index) {
            lists[4][index] = plain[index * 47 % 120];
        }
        std::vector<float> first;
        std::vector<double> axes;
        for (const std::vector<double>& angles : lists) {
            NpyScan files(half_scan(angles));
            Listener listener;
            files.options.scan.angles = angles;
            files.options.halftomo = true;
            files.options.filter = sino::Filter::hann;
            axes.push_back(io::find_scan_axis(listener.context, files.path, files.options));
            CHECK(std::abs(axes.back() - axes.front()) < 1e-3);
            const std::vector<float> got = within(
                io::reconstruct_slices(listener.context, files.path, files.options).select(0, 0),
                16);
            CHECK(contains(listener.heard, "weighted instead") == (&angles == &lists[4]));
            first = first.empty() ? got : first;
            CHECK(mismatch(floats(got, {got.size()}), floats(first, {got.size()}),
                           {.absolute = 2e-3}) == "");
        }
        CHECK(std::abs(axes.front() - 21.3) < 0.25); // The halves share only 24 columns.
    }

    TEST_CASE("floats are attenuation, but light without flats is divided by the air") {
        NpyScan files({.columns = 64, .axis = 31});
        const HostArray wanted = files.scan.expected_slices();
        const auto stack = files.folder / "sinograms.npy";
        io::write_npy(stack, HostArray::copy_of(files.scan.attenuation(), DType::f64));
        CHECK(mismatch(io::reconstruct_slices(context(), stack,
                                              {.scan = {.sinograms = true}, .axis = 31}),
                       wanted, slice_rounding) == "");

        Listener listener;
        const HostArray by_edges =
            io::reconstruct_slices(listener.context, files.path, {.axis = 31});
        CHECK(contains(listener.heard, "has no flats, so the 4 columns at the brighter edge"));
        CHECK(mismatch(by_edges, wanted, {.absolute = 2e-3}) == "");
        CHECK(mismatch(io::reconstruct_slices(context(), files.path,
                                              {.scan = {.air = io::IndexRange{60}}, .axis = 31}),
                       by_edges) == "");

        const HostArray light = HostArray::copy_of(files.scan.radios, DType::f32);
        for (const float scale : {1.0F, 1 / 30000.0F}) {
            std::for_each(light.values<float>().begin(), light.values<float>().end(),
                          [&](float& value) { value *= scale; });
            io::write_npy(stack, light);
            CHECK(mismatch(io::reconstruct_slices(listener.context, stack, {.axis = 31}), by_edges,
                           rounding) == "");
        }
    }

    TEST_CASE("read_scan gives the frames as they are") {
        const NpyScan files;
        const io::Scan scan = io::read_scan(files.path, {1, 3}, files.options.scan);
        CHECK(mismatch(scan.radios, files.scan.radios.slice(1, 1, 3)) == "");
        CHECK(mismatch(scan.darks.value_or(HostArray()), files.scan.darks.slice(1, 1, 3)) == "");
        CHECK(scan.angles == files.scan.angles);
        CHECK(io::describe_scan(files.path).angles_assumed);
    }

    TEST_CASE("angles are read from text as people save it") {
        const TempFolder folder;
        for (const char* text :
             {"0\n0.5\n-90\n", "\xEF\xBB\xBFtheta\r\n0;\r\n0,5;\r\n\r\n-90;", "0 0.5 -90"}) {
            write_file(folder / "angles.txt", text);
            CHECK(io::read_angles(folder / "angles.txt") == std::vector<double>{0, 0.5, -90});
        }
        write_file(folder / "angles.txt", "0\t10\n1\t20\n");
        CHECK(contains(error_of([&] { io::read_angles(folder / "angles.txt"); }),
                       "one angle on each line"));
    }

    TEST_CASE("the commands print the axis, and write slices, a preview and a sheet") {
        const NpyScan files;
        const RunOptions here{.folder = files.folder.path()};
        const Outcome axis = run_cli({"sino", "axis", files.path, "--flats", "flats.npy", "--darks",
                                      "darks.npy", "--sheet", "sheet.png", "--trials", "4"},
                                     here);
        CHECK(std::abs(parse_double(trim(axis.out)).value_or(0) - files.scan.axis) <= 0.25);
        const Outcome made =
            run_cli({"sino", "reconstruct", files.path, "out.npy", "--flats", "flats.npy",
                     "--darks", "darks.npy", "--slices", "1:", "--preview", "middle.png",
                     "--filter", "hann", "--size", "31"},
                    here);
        CHECK(made.err == "");
        CHECK(contains(made.out, concat("axis: ", trim(axis.out), " (found)")));
        io::ReconstructOptions options = files.options;
        options = {.scan = options.scan, .slices = {1}, .filter = sino::Filter::hann, .size = 31};
        CHECK(mismatch(io::read_npy(files.folder / "out.npy"),
                       io::reconstruct_slices(context(), files.path, options)) == "");
        for (const char* picture : {"sheet.png", "middle.png"}) {
            CHECK(read_file(files.folder / picture, 1U << 20U).starts_with("\211PNG"));
        }
    }

    TEST_CASE("a bad scan or option is named, and leaves no file") {
        const NpyScan files;
        io::write_npy(files.folder / "angles.npy", floats({0, 1, 2}, {3}));
        io::write_npy(files.folder / "narrow.npy", files.scan.flats.slice(2, 0, 40));
        write_file(files.folder / "cut.npy", read_file(files.path, 1U << 20U).substr(0, 1000));
        write_file(files.folder / "notes.txt", "no scan");
        const std::vector<std::string> before = files.folder.names();
        const std::string scan = files.path;
        const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
            {{scan, "o.npy", "--angles", "angles.npy"},
             "has 3 angles, but there are 40 projections"},
            {{scan, "o.npy", "--flats", "narrow.npy"}, "narrow.npy: its frames are 40x5"},
            {{scan, "o.npy", "--slices", "3:9"}, "slices 3:9 are not a part of its 0:5"},
            {{scan, "o.npy", "--halftomo", "--arc", "180"}, "needs 360 degrees"},
            {{scan, "o.npy", "--axis", "nan"}, "nan"},
            {{scan, "o.npy", "--size", "70000", "--axis", "20"}, "over the limit of 65536"},
            {{scan, "o.npy", "--normalize", "division"}, "need --array"},
            {{scan, "o.npy", "--preview", "absent/p.png"}, "absent/p.png"},
            {{scan, "o.jpg"}, "cannot write this format"},
            {{scan, scan}, "is an input of this job"},
            {{"cut.npy", "o.npy"}, "cut.npy"},
            {{"notes.txt", "o.npy"}, "is not a .npy file, an HDF5 file, a TIFF"},
            {{scan, "o.npy", "--zingers", "0"}, "--zingers must be over 0"},
            {{scan, "o.npy", "--bin", "6"}, "--bin must be from 1 to 5"},
            {{scan, "o.npy", "--paganin", "50", "--energy", "20"}, "needs --distance"},
            {{scan, "o.npy", "--unsharp", "1:0"}, "--unsharp needs"},
            {{scan, "o.npy", "--skip", "0:"}, "--skip leaves no projection"},
            {{scan, "o.npy", "--flat-scale=-1"}, "--flat-scale must be over 0"},
            {{scan, "o.npy", "--per-cm"}, "--per-cm needs --pixel-size"},
            {{scan, "o.npy", "--range", "0:1"}, "--range is used only with --dtype"},
            {{scan, "o.npy", "--dtype", "u8", "--range", "1:1"}, "--range must ascend"},
            {{scan, "o.npy", "--region", "0:49,0:8", "--axis", "20"}, "--region 0:49,0:8 is not"},
            {{scan, "o.npy", "--iterations", "3"}, "--iterations is used only with"},
            {{scan, "o.npy", "--flats", "darks.npy", "--darks", "flats.npy"}, "no brighter"},
            {{scan, "o.npy", "--data", "/frames"}, "is not an HDF5 file"}};
        for (auto [arguments, expected] : cases) {
            arguments.insert(arguments.begin(), {"sino", "reconstruct"});
            const Outcome outcome = run_cli(arguments, {.folder = files.folder.path()});
            CHECK(outcome.status > 0);
            CHECK_MESSAGE(contains(outcome.err, expected), outcome.err);
        }
        CHECK(files.folder.names() == before);
    }

    TEST_CASE("a full disk or a cancelled job harms no earlier result, and no job its input") {
        const TempFolder folder;
        const HostArray stack = random_array(DType::f32, {6, 40, 50}, 1);
        const std::string in = folder / "in.npy";
        const std::string out = folder / "out.npy";
        io::write_npy(in, stack);
        const std::vector<std::string> weight{"sino",   "weight", in,         out,
                                              "--axis", "40",     "--memory", "64K"};
        CHECK(run_cli(weight).status == 0);
        const HostArray weighted = io::read_npy(out);
        CHECK(mismatch(weighted, reference::sino_weight(stack, 40, sino::Fade::smooth), rounding) ==
              "");

        CHECK(run_cli(weight, {.file_size_limit = 30000}).status > 0);
        const auto cancel = [](std::size_t done, std::size_t) {
            if (done >= 3) {
                throw Error("cancelled");
            }
        };
        io::WeightSinogramsOptions options{
            .weight = {40}, .memory = 64U << 10U, .progress = cancel};
        CHECK(error_of([&] { io::weight_sinograms(context(), in, out, options); }) == "cancelled");
        options.write.overwrite = true;
        CHECK(contains(error_of([&] { io::weight_sinograms(context(), in, in, options); }),
                       "is an input of this job"));
        CHECK(mismatch(io::read_npy(out), weighted) == "");
        CHECK(folder.names() == std::vector<std::string>{"in.npy", "out.npy"});
    }

    TEST_CASE("peak memory stays flat when the scan grows tenfold") {
        const TempFolder folder;
        for (const std::vector<std::string>& words :
             {std::vector<std::string>{"out.npy"},
              {"out.zarr", "--paganin=20", "--energy=30", "--distance=0.1", "--pixel-size=3"}}) {
            std::vector<std::string> line{"sino", "reconstruct", "scan.npy", "--axis=63.5",
                                          "--memory=8M"};
            line.insert(line.end(), words.begin(), words.end());
            std::vector<std::size_t> peaks;
            // Building a kernel takes more memory than the work, so each size runs twice. The
            // smaller one already keeps many cores busy, each of which needs a little memory.
            for (const std::size_t slices : {320, 3200}) {
                write_tall_scan(folder / "scan.npy", slices);
                REQUIRE(run_cli(line, {.folder = folder.path()}).status == 0);
                peaks.push_back(run_cli(line, {.folder = folder.path()}).peak_memory);
            }
            CHECK(peaks[1] < peaks[0] + (8U << 20U)); // The larger result is 200 MiB.
        }
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
