#include "support/testing.hpp"

#include <cstdint>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <powertrain/interop/opencv.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/io/resize.hpp>

#include "reference/resize.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test {
namespace {

/// Two rows of three pixels, to be turned by a quarter.
std::string turned_file(const std::string& name) {
    return read_file(test_file("fuzz/seeds/picture_header/" + name), 1000);
}

HostArray read_content(const std::string& content) {
    const TempFolder folder;
    write_file(folder / "sample.jpg", content);
    return io::read_picture(folder / "sample.jpg");
}

HostArray written_and_read(const std::string& name, const HostView& picture) {
    const TempFolder folder;
    io::write_picture(folder / name, picture);
    return io::read_picture(folder / name);
}

cv::Mat random_mat(int rows, int columns, int type) {
    cv::Mat matrix(rows, columns, type);
    cv::randu(matrix, 0, 256);
    return matrix;
}

} // namespace

TEST_SUITE("resize") {

    TEST_CASE("lossless picture files give back what was written") {
        for (const Shape& shape : {Shape{5, 7}, Shape{5, 7, 2}, Shape{5, 7, 3}, Shape{5, 7, 4}}) {
            const HostArray picture = random_array(DType::u8, shape, 1);
            CHECK(mismatch(written_and_read("é 1.PNG", picture), picture) == "");
        }
        const HostArray deep = random_array(DType::u16, {5, 7, 4}, 2);
        CHECK(mismatch(written_and_read("deep.png", deep.swap_axes(0, 1)), deep.swap_axes(0, 1)) ==
              "");
        const HostArray colours = random_array(DType::u8, {5, 7, 3}, 3);
        CHECK(mismatch(written_and_read("colours.webp", colours), colours) == "");
    }

    TEST_CASE("a picture file picks a fitting type") {
        const auto stored = [](const std::string& name, const auto& row) {
            const HostArray picture =
                HostArray::copy_of(written_and_read(name, {row, {1, row.size()}}), DType::i32);
            return std::vector<int>(picture.values<int>().begin(), picture.values<int>().end());
        };
        CHECK(stored("a.png", std::vector{0.0F, 0.2F, 1.0F}) == std::vector{0, 51, 255});
        CHECK(stored("a.png", std::vector{-3.0F, 2.6F, 255.2F}) == std::vector{0, 3, 255});
        CHECK(stored("a.png", std::vector{1.0F, 300.0F, 1e9F}) == std::vector{1, 300, 65535});
        CHECK(stored("a.jpg", std::vector<std::uint16_t>{25700}) == std::vector{100});

        const TempFolder folder;
        const HostArray deep = random_array(DType::u16, {6, 8, 2}, 1);
        io::write_picture(folder / "in.png", deep.select(2, 0));
        io::resize_file(context(), folder / "in.png", folder / "out.png",
                        {{.size = {4, 5}, .layout = Layout::chw}});
        CHECK(mismatch(io::read_picture(folder / "out.png"),
                       reference::resize(deep.select(2, 0),
                                         {.size = {4, 5}, .dtype = DType::u16})) == "");
    }

    TEST_CASE("all eight EXIF orientations are applied, in RGB order") {
        std::string file = turned_file("turned.jpg");
        const std::size_t tag = file.find(std::string("\x01\x12\0\x03", 4));
        REQUIRE(tag != std::string::npos);
        for (char orientation = 1; orientation <= 8; ++orientation) {
            file[tag + 9] = orientation;
            cv::Mat want =
                cv::imdecode(std::vector<char>(file.begin(), file.end()), cv::IMREAD_COLOR);
            cv::cvtColor(want, want, cv::COLOR_BGR2RGB);
            CHECK(want.rows == (orientation >= 5 ? 3 : 2));
            CHECK(mismatch(read_content(file), interop::view(want)) == "");
        }
        for (const char* name : {"rgba_turned.png", "rgba_turned.webp"}) {
            const HostArray picture = read_content(turned_file(name));
            CHECK(picture.shape() == Shape{3, 2, 4});
            CHECK(mismatch(picture.select(0, 0).select(0, 0),
                           {std::vector<std::uint8_t>{120, 130, 140, 150}, {4}}) == "");
        }
    }

    TEST_CASE("the sample files have their documented forms") {
        const auto images = shared_file("data/images");
        if (!images) {
            return;
        }
        const auto read = [&](const std::string& name) { return io::read_picture(*images / name); };
        const reference::Tolerance jpeg_loss{.absolute = 12, .share = 0.98};
        CHECK(mismatch(read("exif/chelsea_orientation6.jpg"), read("photos/chelsea.png"),
                       jpeg_loss) == "");
        CHECK(mismatch(read("exif/coffee_orientation3.jpg"), read("photos/coffee.png"),
                       jpeg_loss) == "");
        CHECK(read("pngsuite/basn2c16.png").dtype() == DType::u16);
        CHECK(read("pngsuite/basn0g01.png").shape() == Shape{32, 32});
        CHECK(read("pngsuite/basn4a08.png").shape() == Shape{32, 32, 2});
        CHECK(read("pngsuite/basn3p04.png").shape() == Shape{32, 32, 3});
        CHECK(read("pngsuite/ftbbn3p08.png").shape() == Shape{32, 32, 4});
    }

    TEST_CASE("cut and overclaiming picture files are refused by name") {
        const auto error = [](const std::string& content) {
            return error_of([&] { read_content(content); });
        };
        for (const char* name :
             {"turned.jpg", "rgba_turned.png", "rgba_turned.webp", "lossy.webp"}) {
            const std::string file = turned_file(name);
            CHECK(contains(error(file.substr(0, file.size() - 3)),
                           "sample.jpg: the picture is cut short"));
        }
        CHECK(contains(error(""), "empty"));
        CHECK(contains(error("<html>"), "not a PNG, JPEG or WebP"));

        std::string png = turned_file("rgba_turned.png");
        png[18] = png[22] = 0x40;
        CHECK(contains(error(png), "16387x16386 pixels, more than the file's"));
        png[16] = 0x40;
        CHECK(contains(error(png), "the limits are"));
        std::string jpeg = turned_file("turned.jpg");
        const std::size_t frame = jpeg.find("\xff\xc0");
        jpeg[frame + 5] = jpeg[frame + 7] = 0x40;
        CHECK(contains(error(jpeg), "more than the file's"));
    }

    TEST_CASE("opencv rounding equals cv::resize, also on regions") {
        Random random(4);
        const auto side = [&](std::size_t lowest) {
            return static_cast<int>(random.between(lowest, 90));
        };
        for (int round = 0; round < 60; ++round) {
            const cv::Size size(side(2), side(1));
            const cv::Size from = round % 6 == 0 ? size * 2 : cv::Size(side(4), side(1));
            const cv::Mat region = random_mat(200, 200, CV_8UC2)(cv::Rect({3, 5}, from));
            cv::Mat want;
            cv::resize(region, want, size);
            const Array got = resize(context(), region,
                                     {.size = {std::size_t(size.width), std::size_t(size.height)},
                                      .rounding = ResizeRounding::opencv,
                                      .dtype = DType::u8});
            CHECK(mismatch(interop::view(interop::to_mat(got)), interop::view(want)) == "");
        }
    }

    TEST_CASE("matrices of mixed sizes become a blob, and boxes map back") {
        const std::vector<cv::Mat> pictures{random_mat(30, 40, CV_8UC3),
                                            random_mat(50, 30, CV_8UC3).colRange(5, 25)};
        const ResizeOptions options = yolo_preset({20, 20});
        const cv::Mat blob = interop::to_mat(resize_batch(context(), pictures, options));
        CHECK(blob.dims == 4);
        CHECK(mismatch(interop::view(blob).select(0, 1),
                       reference::resize(interop::view(pictures[1]), options)) == "");
        CHECK(interop::box_to_source(interop::placement_of(pictures[0].size(), options),
                                     {1, 3, 5, 30}) == cv::Rect2d(2, 2, 10, 28));
        CHECK(contains(error_of([&] { resize(context(), cv::Mat(), options); }), "empty"));
    }

    TEST_CASE("a cv::UMat is read and written where it lies") {
        const Context shared = interop::opencv_context({.device = context().device().selector});
        const cv::Mat pixels = random_mat(40, 50, CV_8UC3);
        const cv::Rect crop(7, 3, 33, 29);
        cv::UMat frame;
        pixels.copyTo(frame);
        const ResizeOptions options{.size = {21, 13}};
        const HostArray want = reference::resize(interop::view(pixels(crop)), options);

        CHECK(interop::to_array(shared, frame(crop)).buffer() == frame.handle(cv::ACCESS_READ));
        cv::UMat out(13, 21, CV_32FC3);
        resize_into(shared, interop::wrap(shared, frame(crop)), interop::wrap(shared, out),
                    options);
        CHECK(mismatch(interop::view(out.getMat(cv::ACCESS_READ)), want) == "");

        // Another queue's Context copies by way of the host.
        const std::vector<cv::UMat> batch{frame, frame(crop)};
        CHECK(mismatch(resize_batch(context(), batch, options).download().select(0, 1), want) ==
              "");
        CHECK(contains(error_of([&] { interop::wrap(context(), frame); }), "opencv_context"));
    }

} // TEST_SUITE

} // namespace powertrain::test
