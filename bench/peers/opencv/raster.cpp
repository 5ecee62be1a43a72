#include <memory>
#include <vector>

#include <opencv2/imgproc.hpp>

#include <powertrain/interop/opencv.hpp>

#include "peers/raster_peers.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

/// Runs `step(from, to)` along a chain of `steps` matrices that starts from the image.
template <class Matrix, class Step, class Check>
std::function<double()> time_chain_of(const HostArray& image, std::size_t steps, Step step,
                                      Check check) {
    const auto chain = std::make_shared<std::vector<Matrix>>(steps + 1);
    cv::Mat(static_cast<int>(image.extent(0)), static_cast<int>(image.extent(1)), CV_8U,
            image.data())
        .copyTo(chain->front());
    const auto run = [chain, step] {
        for (std::size_t index = 1; index < chain->size(); ++index) {
            step((*chain)[index - 1], (*chain)[index]);
        }
        if constexpr (std::is_same_v<Matrix, cv::UMat>) {
            cv::ocl::finish();
        }
    };
    run();
    cv::Mat first;
    (*chain)[1].copyTo(first);
    check(HostView(first.data, {first.rows, first.cols}));
    return [run] { return host_milliseconds(run); };
}

template <class... Arguments>
std::function<double()> time_chain(const Device* device, const Arguments&... arguments) {
    if (device == nullptr) {
        return time_chain_of<cv::Mat>(arguments...);
    }
    interop::opencv_context({.device = device->selector});
    return time_chain_of<cv::UMat>(arguments...);
}

} // namespace

std::function<double()> opencv_pyramid(const HostArray& image, std::size_t halvings,
                                       const Device* device) {
    return time_chain(
        device, image, halvings,
        [](const auto& from, auto& to) { cv::resize(from, to, {}, 0.5, 0.5, cv::INTER_AREA); },
        [&](const HostView& first) { check_peer_pyramid(image, first); });
}

std::function<double()> opencv_transform(const HostArray& image, double angle,
                                         const Device* device) {
    const cv::Matx23d forward(forward_matrix(image, angle).data());
    const Shape canvas = transform_shape(image.shape(), {.angle = angle});
    const cv::Size size(static_cast<int>(canvas[1]), static_cast<int>(canvas[0]));
    return time_chain(
        device, image, std::size_t{1},
        [=](const auto& from, auto& to) { cv::warpAffine(from, to, forward, size); },
        [&](const HostView& turned) { check_peer_transform(image, angle, turned); });
}

} // namespace powertrain::bench
