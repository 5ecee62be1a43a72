#include "support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/io/raster_file.hpp>
#include <powertrain/io/resize.hpp>

#include "reference/resize.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test {
namespace {

namespace fs = std::filesystem;
using Doubles = std::vector<double>;

Doubles doubles_in(const HostView& array) {
    const HostArray wide = HostArray::copy_of(array, DType::f64);
    return {wide.values<double>().begin(), wide.values<double>().end()};
}

HostArray array_of_doubles(DType dtype, const Shape& shape, const Doubles& values) {
    return HostArray::copy_of({values, shape}, dtype);
}

HostArray write_random_picture(const fs::path& path, const Shape& shape) {
    fs::create_directories(path.parent_path());
    io::write_picture(path, random_array(DType::u8, shape, shape.size()));
    return io::read_picture(path);
}

const io::ResizeFileOptions to_two_by_one{{.size = {2, 1}}};

} // namespace

TEST_SUITE("resize") {

    TEST_CASE("a picture's colour is weighted by alpha, and the YOLO preset lays it on white") {
        if (!needs_feature("png")) {
            return;
        }
        const TempFolder folder;
        io::write_picture(folder / "in.png",
                          array_of_doubles(DType::u8, {1, 2, 4}, {200, 100, 40, 255, 0, 0, 0, 0}));
        io::resize_file(context(), folder / "in.png", folder / "out.png", {{.size = {1, 1}}});
        CHECK(doubles_in(io::read_picture(folder / "out.png")) == Doubles{200, 100, 40, 128});

        io::write_picture(folder / "grey.png",
                          array_of_doubles(DType::u16, {1, 2}, {0x12ff, 0x3400}));
        io::ResizeFileOptions yolo{yolo_preset({2, 1})};
        yolo.resize.scale = 1;
        const std::vector<fs::path> paths{folder / "in.png", folder / "grey.png"};
        CHECK(doubles_in(io::load_pictures(context(), paths, yolo).tensor.download()) ==
              Doubles{200, 255, 100, 255, 40, 255, 0x12, 0x34, 0x12, 0x34, 0x12, 0x34});
    }

    TEST_CASE("a raster's nodata, NaN and mask stay out of resize's blends") {
        if (!needs_feature("gdal")) {
            return;
        }
        const TempFolder folder;
        const auto resized = [&](const std::string& name,
                                 const io::ResizeFileOptions& options = to_two_by_one) {
            io::resize_file(context(), folder / name, folder / "out.tif", options);
            return io::read_raster(folder / "out.tif");
        };
        io::write_raster(folder / "dem.tif",
                         array_of_doubles(DType::i16, {1, 4}, {-9999, -9999, -9999, 200}),
                         {.nodata = -9999});
        CHECK(doubles_in(resized("dem.tif").pixels) == Doubles{-9999, 200});
        CHECK(resized("dem.tif").metadata.nodata == -9999);
        const io::Raster bytes = resized("dem.tif", {{.size = {2, 1}, .dtype = DType::u8}});
        CHECK(doubles_in(bytes.mask.value()) == Doubles{0, 255});

        io::write_raster(folder / "nan.tif", array_of_doubles(DType::f32, {1, 4}, {NAN, 1, 3, 5}));
        CHECK(doubles_in(resized("nan.tif").pixels) == Doubles{1, 4});
        io::write_raster(folder / "wide.tif",
                         array_of_doubles(DType::f64, {1, 4}, {-1e300, -1e300, -1e300, 7}),
                         {.nodata = -1e300});
        const io::Raster wide = resized("wide.tif");
        CHECK(std::isnan(doubles_in(wide.pixels)[0]));
        CHECK(std::isnan(wide.metadata.nodata.value()));

        io::write_raster(folder / "masked.tif", array_of_doubles(DType::u8, {1, 4}, {9, 9, 9, 80}),
                         {}, {}, {}, array_of_doubles(DType::u8, {1, 4}, {0, 0, 0, 255}));
        const io::Raster masked = resized("masked.tif");
        CHECK(doubles_in(masked.pixels) == Doubles{0, 80});
        CHECK(doubles_in(masked.mask.value()) == Doubles{0, 255});

        io::write_raster(folder / "other.tif",
                         array_of_doubles(DType::f32, {1, 4}, {-1, 6, -9999, -9999}),
                         {.nodata = -1});
        const std::vector<fs::path> paths{folder / "dem.tif", folder / "other.tif"};
        const Doubles batch =
            doubles_in(io::load_pictures(context(), paths, to_two_by_one).tensor.download());
        CHECK(std::isnan(batch[0]));
        CHECK(Doubles(batch.begin() + 1, batch.end()) == Doubles{200, 6, -9999});
    }

    TEST_CASE("resize gives a picture of few bits its full range, and refuses to round ids") {
        if (!needs_feature("gdal")) {
            return;
        }
        const TempFolder folder;
        io::write_raster(folder / "scan.tif", array_of_doubles(DType::u8, {1, 2}, {1, 15}),
                         {.bits = 4});
        io::resize_file(context(), folder / "scan.tif", folder / "out.npy",
                        {.resize = {{2, 1}}, .rgb8 = true});
        CHECK(doubles_in(io::read_npy(folder / "out.npy")) == Doubles{17, 17, 17, 255, 255, 255});

        for (const std::string white : {"15\n\x03\x0f", "100\n\x14\x64"}) {
            write_file(folder / "scan.pgm", "P5\n# 2 9\n2 1\n" + white);
            io::resize_file(context(), folder / "scan.pgm", folder / "out.npy",
                            {.resize = {{2, 1}}, .rgb8 = true});
            CHECK(doubles_in(io::read_npy(folder / "out.npy")) ==
                  Doubles{51, 51, 51, 255, 255, 255});
        }

        io::write_raster(folder / "ids.tif", array_of_doubles(DType::i32, {1, 2}, {1, 16777217}));
        CHECK(contains(error_of([&] {
                           io::resize_file(
                               context(), folder / "ids.tif", folder / "out.npy",
                               {{.size = {2, 1}, .interpolation = Interpolation::nearest}});
                       }),
                       "ids.tif: f32 cannot hold its value 16777217"));
    }

    TEST_CASE("a picture with a world file keeps its place when it is resized") {
        if (!needs_feature("gdal") || !needs_feature("png")) {
            return;
        }
        const TempFolder folder;
        write_random_picture(folder / "map.png", {4, 6, 3});
        write_file(folder / "map.PGW", "10\n0\n0\n-10\n505\n995\n");
        io::resize_file(context(), folder / "map.png", folder / "out.tif", {{.size = {3, 2}}});
        CHECK(io::read_raster(folder / "out.tif").metadata.geotransform ==
              GeoTransform{500, 20, 0, 1000, 0, -20});
    }

    TEST_CASE("one run names all of a folder's bad pictures, or leaves them out") {
        if (!needs_feature("jpeg")) {
            return;
        }
        const TempFolder folder;
        const HostArray good = write_random_picture(folder / "in/good.jpg", {64, 64, 3});
        std::string file = read_file(folder / "in/good.jpg", 1U << 20U);
        write_file(folder / "in/.hidden.jpg", file);
        write_file(folder / "in/unnamed", file);
        file.erase(2000, 1000);
        write_file(folder / "in/a-holed.jpg", file);
        write_file(folder / "in/z-holed.jpg", file);
        std::vector<std::string> bad{"a-holed.jpg", "z-holed.jpg"};
        SUBCASE("found by decoding") {}
        SUBCASE("found by their headers too") {
            write_file(folder / "in/page.jpg", "<html>");
            write_file(folder / "in/short.jpg", file.substr(0, 900));
            bad.insert(bad.end(), {"page.jpg", "short.jpg"});
        }
        std::vector<std::string> command{"resize", "in",       "out.npy", "--size",
                                         "32",     "--preset", "yolo"};
        const Outcome refused = run_cli(command, {.folder = folder.path()});
        CHECK(refused.status == 1);
        CHECK(folder.names() == std::vector<std::string>{"in"});
        command.emplace_back("--skip-bad");
        const Outcome skipped = run_cli(command, {.folder = folder.path()});
        for (const std::string& name : bad) {
            CHECK(contains(refused.err, name));
            CHECK(contains(skipped.err, "left out in/" + name));
        }
        CHECK(contains(skipped.err, ".hidden.jpg"));
        CHECK(contains(skipped.out, "1,in/unnamed,"));
        const HostArray tensor = io::read_npy(folder / "out.npy");
        REQUIRE(tensor.extent(0) == 2);
        CHECK(mismatch(tensor.select(0, 1), reference::resize(good, yolo_preset({32, 32}))) == "");
    }

    TEST_CASE("a tree of pictures becomes a tree of pictures, and no original is replaced") {
        if (!needs_feature("png")) {
            return;
        }
        const TempFolder folder;
        const HostArray colours = write_random_picture(folder / "a.png", {9, 12, 3});
        const HostArray grey = write_random_picture(folder / "cats/b.png", {20, 10});
        fs::copy_file(test_file("fuzz/seeds/picture/runs.bmp"), folder / "cats/b.bmp");
        fs::copy_file(folder / "a.png", folder / "cats/b.dat");
        fs::create_directory_symlink(folder.path(), folder / "cats/loop");
        const io::ResizeFileOptions job{{.shortest = 6, .dtype = DType::u8}};
        // The second run must not take the first one's results for inputs.
        for (int run = 0; run < 2; ++run) {
            CHECK(io::resize_file(context(), folder.path(), folder / "small", job).shape ==
                  Shape{4});
            CHECK(mismatch(io::read_picture(folder / "small/a.png"),
                           reference::resize(colours, job.resize)) == "");
            CHECK(mismatch(io::read_picture(folder / "small/cats/b.png"),
                           reference::resize(grey, job.resize)) == "");
            CHECK(io::read_picture(folder / "small/cats/b.bmp").shape() == Shape{6, 15, 3});
            CHECK(io::read_picture(folder / "small/cats/b.dat.png").shape() == Shape{6, 8, 3});
        }
        CHECK(contains(
            error_of([&] { io::resize_file(context(), folder / "cats", folder / "cats", job); }),
            "is an input"));
        write_file(folder / "small/cats/b.png", "notes");
        CHECK(contains(
            error_of([&] { io::resize_file(context(), folder.path(), folder / "small", job); }),
            "--overwrite"));
        CHECK(mismatch(io::read_picture(folder / "cats/b.png"), grey) == "");
    }

    TEST_CASE("a table of boxes is read as people save it") {
        const TempFolder folder;
        const HostArray frames = random_array(DType::u8, {2, 20, 30, 3}, 1);
        io::write_npy(folder / "frames.npy", frames);
        fs::create_directory(folder / "in");
        io::write_npy(folder / "in/a.npy", frames.select(0, 0));
        io::write_npy(folder / "in/b.npy", frames.select(0, 1));
        const io::ResizeFileOptions job{.resize = {{5, 4}}, .boxes = folder / "boxes.csv"};
        const auto run = [&](const std::string& input, const std::string& table) {
            write_file(job.boxes, table);
            return error_of(
                [&] { io::resize_file(context(), folder / input, folder / "out.npy", job); });
        };
        const HostArray want =
            reference::resize(frames.select(0, 1).slice(0, 3, 15).slice(1, 2, 21), job.resize);
        for (const auto& [input, table] : std::vector<std::pair<std::string, std::string>>{
                 {"frames.npy", "1,2.5,3,21,15\n"},
                 {"in", "Found "
                        "today\r\n\r\nXMin;XMax;YMin;YMax;score;File\r\n2,5;21;3;15;0,9;b.npy\r\n;;"
                        ";\r\n"}}) {
            CHECK(run(input, table) == "");
            CHECK(mismatch(io::read_npy(folder / "out.npy").reshape({4, 5, 3}), want) == "");
        }
        CHECK(run("in", "frame,left,top,right,bottom\n") == "");
        CHECK(io::read_npy(folder / "out.npy").shape() == Shape{0, 4, 5, 3});
        CHECK(contains(run("in", "0,1,1,5,5\n2,1,1,5,5\n"), "line 2, column 1: the frame"));
        CHECK(contains(run("in", "0,1,nan,5,5\n"), "line 1, column 3"));
        CHECK(contains(run("in", "frame,x,y,width,height\n0,1,1,5,5\n"), "expected the columns"));
    }

    TEST_CASE("a file of maps warps one picture") {
        const TempFolder folder;
        io::write_npy(folder / "in.npy", array_of_doubles(DType::u8, {1, 3}, {10, 20, 30}));
        io::write_npy(folder / "maps.npy", array_of_doubles(DType::i64, {2, 2, 3},
                                                            {1, 0, 1, 0, 1, 0, 1, 0, -1, 0, 1, 0}));
        io::resize_file(
            context(), folder / "in.npy", folder / "out.npy",
            {.resize = {{3, 1}}, .warps = folder / "maps.npy", .border = Border::repeat});
        CHECK(doubles_in(io::read_npy(folder / "out.npy")) == Doubles{10, 10, 20, 20, 30, 30});
    }

} // TEST_SUITE

} // namespace powertrain::test
