#include <algorithm>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/io/raster.hpp>

#include "imaging/raster_testing.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

using Names = std::vector<std::string>;

void check_level_folder(const std::filesystem::path& folder, const HostArray& base,
                        std::size_t levels) {
    HostArray want = base;
    for (std::size_t level = 0; level < levels; ++level, want = halved(want)) {
        CHECK(mismatch(io::read_npy(folder / concat("level_", level, ".npy")), want) == "");
    }
    CHECK(!exists(folder / concat("level_", levels, ".npy")));
}

} // namespace

TEST_SUITE("raster") {

    TEST_CASE("the imaging goldens pass through the command line") {
        check_goldens(test_file("golden/imaging"));
    }

    TEST_CASE("a pyramid in chunks equals one in a piece") {
        const TempFolder folder;
        for (const Shape& shape : {Shape{701, 533}, Shape{5, 67, 301, 3}, Shape{130, 259, 7}}) {
            const HostArray image = random_array(DType::u8, shape, 1);
            io::write_npy(folder / "in.npy", image);
            std::vector<std::size_t> steps;
            const io::RasterReport report = io::build_pyramid(
                context(), folder / "in.npy", folder / "levels",
                {.pyramid = {.min_size = 1},
                 .memory = 80 << 10,
                 .progress = [&](auto done, auto total) { steps.push_back(total - done); }});
            CHECK(report.chunks > 10);
            CHECK(report.shapes == pyramid_shapes(shape, {.min_size = 1}));
            check_level_folder(folder / "levels", image, report.shapes.size());
            CHECK(std::is_sorted(steps.rbegin(), steps.rend()));
            CHECK(steps.back() == 0);
            CHECK(folder.names() == Names{"in.npy", "levels"});
        }
    }

    TEST_CASE("a transform in chunks equals one in a piece, and feeds the pyramid") {
        const TempFolder folder;
        const HostArray image = random_array(DType::u8, {333, 410}, 2);
        io::write_npy(folder / "in.npy", image);
        for (const Sampling interpolation :
             {Sampling::linear, Sampling::nearest, Sampling::scatter}) {
            for (const TransformOptions& turn :
                 {TransformOptions{.angle = 2.2, .interpolation = interpolation, .fill = 5},
                  TransformOptions{-0.4, {-30.5, 77}, Size{600, 290}, interpolation}}) {
                const io::RasterReport report = io::transform_raster(
                    context(), folder / "in.npy", folder / "levels",
                    {.transform = turn, .pyramid = {{.min_size = 2}}, .memory = 80 << 10});
                CHECK(report.chunks > 10);
                check_level_folder(folder / "levels", turned(image, turn), report.shapes.size());
            }
        }
    }

    TEST_CASE("a folder of levels keeps its other files") {
        const TempFolder folder;
        const HostArray image = random_array(DType::u8, {9, 16}, 3);
        io::write_npy(folder / "in.npy", image);
        for (const char* min_size : {"1", "8"}) {
            CHECK(run_cli({"pyramid", "in.npy", "./", "--min-size", min_size},
                          {.folder = folder.path()})
                      .status == 0);
        }
        CHECK(folder.names() == Names{"in.npy", "level_0.npy", "level_1.npy"});
        check_level_folder(folder.path(), image, 2);
    }

    TEST_CASE("arrays of other types keep them") {
        const TempFolder folder;
        using Wide = std::vector<std::int64_t>;
        const HostArray ids = image_of({1, 2}, Wide{(1LL << 40) + 1, 2});
        io::write_npy(folder / "in.npy", ids);
        io::downsample_raster(context(), folder / "in.npy", folder / "out.npy", {{.nodata = -77}});
        CHECK(mismatch(io::read_npy(folder / "out.npy"), image_of({1, 1}, Wide{(1LL << 39) + 2})) ==
              "");
        for (const Sampling interpolation :
             {Sampling::linear, Sampling::nearest, Sampling::scatter}) {
            io::transform_raster(context(), folder / "in.npy", folder / "out.npy",
                                 {{0, {1, 0}, Size{3, 1}, interpolation, -70'000}});
            CHECK(mismatch(io::read_npy(folder / "out.npy"),
                           image_of({1, 3}, Wide{-70'000, (1LL << 40) + 1, 2})) == "");
        }
    }

    TEST_CASE("all pictures of a float pyramid share one scale") {
        if (!needs_feature("png")) {
            return;
        }
        const TempFolder folder;
        io::write_npy(folder / "in.npy", image_of<float>({1, 4}, {1.2F, 0, 0.9F, 0.9F}));
        io::build_pyramid(context(), folder / "in.npy", folder / "levels",
                          {.pyramid = {.min_size = 2}, .level_format = io::LevelFormat::png});
        CHECK(io::read_picture(folder / "levels/level_0.png").values<std::uint8_t>().back() ==
              io::read_picture(folder / "levels/level_1.png").values<std::uint8_t>().back());
    }

    TEST_CASE("a job that fails says why and leaves nothing") {
        const TempFolder folder;
        io::write_npy(folder / "in.npy", random_array(DType::u8, {2, 300, 300, 1}, 4));
        write_file(folder / "old.npy", "old");
        const auto refusal = [&](const Names& arguments, std::size_t file_size_limit = 0) {
            const Outcome outcome =
                run_cli(arguments, {.folder = folder.path(), .file_size_limit = file_size_limit});
            CHECK(outcome.status > 0);
            CHECK(folder.names() == Names{"in.npy", "old.npy"});
            CHECK(read_file(folder / "old.npy", 100) == "old");
            return outcome.err;
        };
        CHECK(contains(refusal({"downsample", "none.npy", "old.npy"}), "none.npy"));
        CHECK(contains(refusal({"downsample", "in.npy", "out.gif"}), "cannot write this format"));
        CHECK(contains(refusal({"downsample", "in.npy", "out.png"}), "batch of 2"));
        CHECK(contains(refusal({"downsample", "in.npy", "old.npy", "--nodata", "-1"}), "nodata"));
        CHECK(contains(refusal({"downsample", "in.npy", "old.npy"}), "--overwrite"));
        CHECK(contains(refusal({"downsample", "in.npy", "in.npy"}), "is an input"));
        CHECK(contains(refusal({"pyramid", "in.npy", "old.npy"}), "several levels"));
        CHECK(contains(refusal({"pyramid", "in.npy", "out", "--cog"}), "must end in .tif"));
        CHECK(contains(refusal({"transform", "in.npy", "old.npy", "--angle", "inf"}), "finite"));
        CHECK(contains(refusal({"transform", "in.npy", "old.npy", "--angle", "1", "--canvas", "9"}),
                       "WxH"));
        CHECK(contains(refusal({"pyramid", "in.npy", "out"}, 150'000), "cannot write"));

        const Progress cancel = [](std::size_t done, std::size_t) {
            if (done > 0) {
                throw Error("cancelled");
            }
        };
        CHECK(error_of([&] {
                  io::build_pyramid(
                      context(), folder / "in.npy", folder / "out",
                      {.pyramid = {.min_size = 1}, .memory = 64 << 10, .progress = cancel});
              }) == "cancelled");
        CHECK(folder.names() == Names{"in.npy", "old.npy"});
    }

    TEST_CASE("pictures go in and come out") {
        if (!needs_feature("png")) {
            return;
        }
        const TempFolder folder;
        const HostArray image = random_array(DType::u8, {33, 47, 3}, 5);
        io::write_picture(folder / "in.PNG", image);
        io::build_pyramid(context(), folder / "in.PNG", folder / "levels",
                          {.pyramid = {.min_size = 20}, .level_format = io::LevelFormat::png});
        CHECK(mismatch(io::read_picture(folder / "levels/level_1.png"), halved(image)) == "");
        io::transform_raster(context(), folder / "in.PNG", folder / "turned.png", {{.angle = 1}});
        CHECK(mismatch(io::read_picture(folder / "turned.png"), turned(image, {.angle = 1})) == "");
    }
}

} // namespace powertrain::test
