#include "io/opencv/picture_codec.hpp"

#include <cstdint>
#include <vector>

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <powertrain/error.hpp>

#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::io {
namespace {

cv::Mat as_mat(const HostView& picture) {
    const int channels = picture.rank() == 3 ? static_cast<int>(picture.extent(2)) : 1;
    return {static_cast<int>(picture.extent(0)), static_cast<int>(picture.extent(1)),
            CV_MAKETYPE(picture.dtype() == DType::u16 ? CV_16U : CV_8U, channels),
            const_cast<void*>(picture.data())};
}

cv::Mat turn_upright(cv::Mat pixels, const PictureHeader& header) {
    if (header.transposed()) {
        pixels = pixels.t();
    }
    constexpr int mirror = 1;
    constexpr int half_turn = -1;
    constexpr int upside_down = 0;
    switch ((header.orientation - 1) % 4) {
    case 1: cv::flip(pixels, pixels, mirror); break;
    case 2: cv::flip(pixels, pixels, half_turn); break;
    case 3: cv::flip(pixels, pixels, upside_down); break;
    default: break;
    }
    return pixels;
}

/// OpenCV decodes to grey, BGR or BGRA, and gives grey with alpha as BGRA.
HostArray in_rgb_order(const cv::Mat& pixels, const PictureHeader& header) {
    const bool grey_alpha = header.channels == 2 && pixels.channels() == 4;
    const int channels = grey_alpha ? 2 : pixels.channels();
    HostArray picture(pixels.depth() == CV_16U ? DType::u16 : DType::u8,
                      channels == 1 ? Shape{pixels.rows, pixels.cols}
                                    : Shape{pixels.rows, pixels.cols, channels});
    cv::Mat out = as_mat(picture);
    if (channels == 1) {
        pixels.copyTo(out);
    } else if (grey_alpha) {
        cv::mixChannels(pixels, out, std::vector<int>{0, 0, 3, 1});
    } else {
        cv::cvtColor(pixels, out, channels == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
    }
    return picture;
}

cv::Mat in_opencv_order(const cv::Mat& picture) {
    if (picture.channels() == 1) {
        return picture;
    }
    cv::Mat out(picture.size(), CV_MAKETYPE(picture.depth(), picture.channels() == 3 ? 3 : 4));
    if (picture.channels() == 2) {
        cv::mixChannels(picture, out, std::vector<int>{0, 0, 0, 1, 0, 2, 1, 3});
    } else {
        cv::cvtColor(picture, out,
                     picture.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
    }
    return out;
}

} // namespace

HostArray decode_picture(const std::string& name, std::string_view file,
                         const PictureHeader& header) {
    try {
        const cv::_InputArray bytes(reinterpret_cast<const std::uint8_t*>(file.data()),
                                    static_cast<int>(file.size()));
        // The only mode that keeps alpha. It leaves the orientation to us.
        const cv::Mat pixels = cv::imdecode(bytes, cv::IMREAD_UNCHANGED);
        if (pixels.empty()) {
            throw FileError(name, "the picture's data is damaged");
        }
        return in_rgb_order(turn_upright(pixels, header), header);
    } catch (const cv::Exception& error) {
        throw FileError(name, "cannot decode the picture: " + error.err);
    }
}

void encode_picture(const std::filesystem::path& path, const HostView& picture) {
    std::vector<std::uint8_t> bytes;
    try {
        if (!cv::imencode(extension_of(path), in_opencv_order(as_mat(picture)), bytes)) {
            throw FileError(path.string(), "cannot encode the picture");
        }
    } catch (const cv::Exception& error) {
        throw FileError(path.string(), "cannot encode the picture: " + error.err);
    }
    write_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

} // namespace powertrain::io
