#include "support/testing.hpp"

#include <opencv2/imgproc.hpp>

#include <powertrain/interop/opencv.hpp>

#include "reference/resize.hpp"

namespace powertrain::test {
namespace {

cv::Mat random_mat(int rows, int columns, int type) {
    cv::Mat matrix(rows, columns, type);
    cv::randu(matrix, 0, 256);
    return matrix;
}

} // namespace

TEST_SUITE("resize") {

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
