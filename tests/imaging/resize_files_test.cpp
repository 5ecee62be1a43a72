#include "support/testing.hpp"

#include <cstdint>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/io/raster_file.hpp>
#include <powertrain/io/resize.hpp>

#include "reference/resize.hpp"
#include "runtime/driver.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test {
namespace {

using Paths = std::vector<std::filesystem::path>;
using Names = std::vector<std::string>;

std::string content_of(const std::filesystem::path& path) {
    return read_file(path, 1U << 24U);
}

/// Three RGB arrays of mixed sizes, named so that they sort in this order.
std::vector<HostArray> write_mixed_arrays(const TempFolder& folder) {
    std::vector<HostArray> arrays{random_array(DType::u8, {30, 40, 3}, 1),
                                  random_array(DType::u8, {50, 20, 3}, 2),
                                  random_array(DType::u8, {9, 12, 3}, 3)};
    io::write_npy(folder / "=a, é.npy", arrays[0]);
    io::write_npy(folder / "b.NPY", arrays[1]);
    io::write_npy(folder / "c.npy", arrays[2]);
    return arrays;
}

std::string batch_mismatch(const HostArray& tensor, const std::vector<HostArray>& pictures,
                           const ResizeOptions& options) {
    std::string problems = tensor.extent(0) == pictures.size() ? "" : "wrong count";
    for (std::size_t index = 0; index < pictures.size(); ++index) {
        problems += mismatch(tensor.select(0, index), reference::resize(pictures[index], options));
    }
    return problems;
}

} // namespace

TEST_SUITE("resize") {

    TEST_CASE("a folder becomes one tensor, and its placements are reported") {
        const TempFolder folder;
        const std::vector<HostArray> arrays = write_mixed_arrays(folder);
        write_file(folder / "labels.txt", "0 0.5 0.5 1 1");
        write_file(folder / "._c.npy", "a Finder file");
        // The second run must not take the first one's result for an input.
        for (int run = 0; run < 2; ++run) {
            const Outcome outcome = run_cli(
                {"resize", ".", "out.npy", "--size", "32", "--preset", "yolo", "--stride", "8"},
                {.folder = folder.path()});
            CHECK(outcome.err == "");
            CHECK(outcome.out ==
                  "index,file,width,height,scale_x,scale_y,left,top,inner_width,inner_height\n"
                  "0,\"./=a, é.npy\",40,30,0.8,0.8,0,4,32,24\n"
                  "1,./b.NPY,20,50,0.64,0.64,9,0,13,32\n"
                  "2,./c.npy,12,9,2.6666666666666665,2.6666666666666665,0,4,32,24\n");
            CHECK(batch_mismatch(io::read_npy(folder / "out.npy"), arrays, yolo_preset({32, 32})) ==
                  "");
        }
    }

    TEST_CASE("a list is read as people save it, and options override the preset") {
        const TempFolder folder;
        const std::vector<HostArray> arrays = write_mixed_arrays(folder);
        write_file(folder / "list.TXT",
                   "\xef\xbb\xbf# pictures\r\nc.npy \r\n\r\n\"=a, é.npy\"\r\n");
        const Outcome outcome = run_cli({"resize", folder / "list.TXT", folder / "out.npy", "--pad",
                                         "0", "--scale", "1", "--preset", "yolo", "--size", "16x24",
                                         "--placements", folder / "places.csv"});
        CHECK(outcome.err + outcome.out == "");
        ResizeOptions options = yolo_preset({16, 24});
        options.pad = 0;
        options.scale = 1;
        CHECK(batch_mismatch(io::read_npy(folder / "out.npy"), {arrays[2], arrays[0]}, options) ==
              "");
        CHECK(contains(content_of(folder / "places.csv"), "é.npy\",40,30,0.4,0.4,0,6,16,12\n"));
    }

    TEST_CASE("a tight memory limit changes nothing but the chunks") {
        const TempFolder folder;
        const std::vector<HostArray> arrays = write_mixed_arrays(folder);
        std::vector<std::size_t> done;
        io::ResizeFileOptions options{
            .resize = yolo_preset({32, 32}),
            .memory = 20'000 * runtime::held_copies(context()),
            .progress = [&](std::size_t count, std::size_t) { done.push_back(count); }};
        options.resize.stride = 8;
        const Paths paths = io::list_pictures(folder.path());
        const TempFolder results;
        const io::ResizeReport report =
            io::resize_files(context(), paths, results / "out.npy", options);
        CHECK(batch_mismatch(io::read_npy(results / "out.npy"), arrays, yolo_preset({32, 32})) ==
              "");
        CHECK(report.placements[1].left == 9);
        CHECK(done.size() >= 3);
        CHECK(done.back() == 3);

        const HostArray frames = random_array(DType::u8, {7, 30, 40, 3}, 4);
        io::write_npy(folder / "frames.npy", frames);
        CHECK(contains(error_of([&] {
                           io::resize_file(context(), folder / "frames.npy", folder / "frames.npy",
                                           options);
                       }),
                       "is an input"));
        io::resize_file(context(), folder / "frames.npy", folder / "out.npy", options);
        CHECK(mismatch(io::read_npy(folder / "out.npy"),
                       reference::resize(frames, options.resize)) == "");

        options.memory = 5'000;
        CHECK(contains(error_of([&] { io::load_pictures(context(), paths, options); }),
                       "memory limit"));
    }

    TEST_CASE("NumPy's default types are converted") {
        const TempFolder folder;
        const HostArray bytes = random_array(DType::u8, {9, 12, 3}, 1);
        io::write_npy(folder / "i64.npy", HostArray::copy_of(bytes, DType::i64));
        io::resize_file(context(), folder / "i64.npy", folder / "out.npy", {yolo_preset({8, 8})});
        CHECK(mismatch(io::read_npy(folder / "out.npy"),
                       reference::resize(bytes, yolo_preset({8, 8}))) == "");
        io::write_npy(folder / "f64.npy", HostArray::copy_of(bytes, DType::f64));
        io::resize_file(context(), folder / "f64.npy", folder / "out.npy", {{{8, 8}}});
        CHECK(mismatch(io::read_npy(folder / "out.npy"), reference::resize(bytes, {{8, 8}})) == "");
    }

    TEST_CASE("a failed batch names its file and leaves the earlier result alone") {
        const TempFolder folder;
        write_mixed_arrays(folder);
        const TempFolder results;
        const std::string earlier = content_of(folder / "c.npy");
        write_file(results / "out.npy", earlier);
        const Names command{"resize", folder.path(),  results / "out.npy",
                            "--size", "64",           "--preset",
                            "yolo",   "--placements", results / "places.csv"};
        const TempFolder cache;
        RunOptions run;
        std::string cause;
        SUBCASE("an unreadable file") {
            write_file(folder / "b.NPY", content_of(folder / "b.NPY").substr(0, 200));
            cause = "b.NPY";
        }
        SUBCASE("floats among integers") {
            io::write_npy(folder / "d.npy", random_array(DType::f32, {4, 4, 3}, 1));
            cause = "d.npy: it is f32";
        }
        SUBCASE("a full disk") {
            // The limit would hit the compiler's files too, so the kernel is built and kept first.
            run.environment = {"POWERTRAIN_CACHE_DIR=" + cache.path().string()};
            REQUIRE(run_cli(command, run).status == 0);
            std::filesystem::remove(results / "places.csv");
            write_file(results / "out.npy", earlier);
            run.file_size_limit = 100'000;
            cause = "out.npy";
        }
        const Outcome outcome = run_cli(command, run);
        CHECK(outcome.status == 1);
        CHECK_MESSAGE(contains(outcome.err, cause), outcome.err);
        CHECK(results.names() == Names{"out.npy"});
        CHECK(content_of(results / "out.npy") == earlier);
    }

    TEST_CASE("the resize command refuses bad options") {
        const TempFolder folder;
        io::write_npy(folder / "in.npy", random_array(DType::u8, {4, 4, 3}, 1));
        const std::vector<std::pair<Names, std::string>> cases{
            {{"out.npy", "--size", "4x"}, "640x480"},
            {{"out.npy", "--size", "4", "--stride", "2"}, "--letterbox"},
            {{"out.npy", "--size", "4", "--letterbox", "--stride", "0"}, "at least 1"},
            {{"out.npy", "--size", "4", "--mean", "1,2,3,4,5"}, "got 5"},
            {{"out.npy", "--size", "20000000"}, "the limit is"},
            {{"out.bmp", "--size", "4", "--mean", "0.5"}, "less a mean"},
            {{"out.gif", "--size", "4"}, "cannot write this format"},
            {{"in.npy", "out.png", "--size", "4"}, "must be a .npy"},
            {{"--size", "4"}, "IN OUT"}};
        for (const auto& [arguments, message] : cases) {
            Names command{"resize", "in.npy"};
            command.insert(command.end(), arguments.begin(), arguments.end());
            const Outcome outcome = run_cli(command, {.folder = folder.path()});
            CHECK(outcome.status > 0);
            CHECK_MESSAGE(contains(outcome.err, message), outcome.err);
        }
        CHECK(folder.names() == Names{"in.npy"});
    }

    TEST_CASE("pictures that differ in channels and depth become 8-bit RGB") {
        const TempFolder folder;
        io::write_npy(folder / "a.npy", {std::vector<std::uint16_t>(9, 0x12ff), {3, 3}});
        const HostArray rgba = random_array(DType::u8, {3, 3, 4}, 1);
        io::write_npy(folder / "b.npy", rgba);
        const Outcome outcome = run_cli({"resize", "a.npy", "b.npy", "out.npy", "--size", "3"},
                                        {.folder = folder.path()});
        CHECK(contains(outcome.err, "a.npy: 16 bits are cut"));
        CHECK(contains(outcome.err, "b.npy: alpha is dropped"));
        const HostArray tensor = io::read_npy(folder / "out.npy", DType::u8);
        CHECK(mismatch(tensor.select(0, 0), {std::vector<std::uint8_t>(27, 0x12), {3, 3, 3}}) ==
              "");
        CHECK(mismatch(tensor.select(0, 1), rgba.slice(2, 0, 3)) == "");
    }

    TEST_CASE("a GeoTIFF keeps its place on the ground, and its palette is expanded") {
        if (!needs_feature("gdal")) {
            return;
        }
        const TempFolder folder;
        io::write_raster(folder / "in.tif",
                         {std::vector<std::uint8_t>{0, 2, 0, 2, 0, 2, 0, 2}, {2, 4}},
                         {.crs = "EPSG:32618",
                          .geotransform = GeoTransform{100, 10, 0, 500, 0, -10},
                          .palette = {{10, 0, 0, 255}, {255, 255, 255, 255}, {30, 0, 8, 255}}});
        io::resize_file(context(), folder / "in.tif", folder / "out.tif",
                        {{.size = {2, 3}, .letterbox = true, .pad = 0}});
        const io::Raster out = io::read_raster(folder / "out.tif");
        CHECK(mismatch(out.pixels.select(0, 1),
                       {std::vector<std::uint8_t>{20, 0, 4, 20, 0, 4}, {2, 3}}) == "");
        CHECK(out.metadata.geotransform == GeoTransform{100, 20, 0, 520, 0, -20});
        CHECK(contains(out.metadata.crs, "32618"));
    }

    TEST_CASE("every sample file resizes") {
        const auto images = shared_file("data/images");
        if (!images || !needs_feature("png") || !needs_feature("jpeg") || !needs_feature("gdal")) {
            return;
        }
        const TempFolder folder;
        std::size_t files = 0;
        for (const char* kind : {"photos", "exif", "pngsuite", "geotiff"}) {
            for (const std::filesystem::path& path : io::list_pictures(*images / kind)) {
                const HostArray pixels = io::is_picture_path(path) ? io::read_picture(path)
                                                                   : io::read_raster(path).pixels;
                const ResizeOptions options{.size = {23, 17},
                                            .interpolation = Interpolation::nearest};
                io::resize_file(context(), path, folder / "out.npy", {options});
                INFO(path);
                CHECK(mismatch(io::read_npy(folder / "out.npy"),
                               reference::resize(pixels, options)) == "");
                ++files;
            }
        }
        CHECK(files == 20);
    }

} // TEST_SUITE

} // namespace powertrain::test
