#include "peers/resize_peers.hpp"

#include <memory>

#include <opencv2/imgproc.hpp>

#include <powertrain/interop/opencv.hpp>

#include "reference/resize.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

/// Matrix is cv::Mat or cv::UMat. Nothing is allocated once warm, and the padding is written once.
template <class Matrix> class OpenCvResize {
public:
    OpenCvResize(const HostArray& frames, const ResizeOptions& options, int workers)
        : options_(options),
          place_(resize_placement({frames.extent(2), frames.extent(1)}, options)),
          frames_(frames.extent(0)), results_(frames.extent(0)), scratch_(workers) {
        const cv::Size size = to_opencv(place_.output);
        for (std::size_t index = 0; index < frames_.size(); ++index) {
            cv::Mat(to_opencv(place_.source), CV_8UC3, frames.select(0, index).data())
                .copyTo(frames_[index]);
        }
        for (Scratch& scratch : scratch_) {
            scratch.canvas = Matrix(size, CV_8UC3, cv::Scalar::all(options.pad[0]));
            scratch.stack = Matrix(3 * size.height, size.width, CV_8UC1);
            for (int top = 0; top < scratch.stack.rows; top += size.height) {
                scratch.planes.push_back(scratch.stack.rowRange(top, top + size.height));
            }
        }
    }

    void run_share(std::size_t worker) {
        Scratch& scratch = scratch_[worker];
        Matrix inner =
            scratch.canvas(cv::Rect({static_cast<int>(place_.left), static_cast<int>(place_.top)},
                                    to_opencv(place_.inner)));
        const bool planar = options_.layout == Layout::chw;
        for (std::size_t index = worker; index < frames_.size(); index += scratch_.size()) {
            cv::resize(frames_[index], inner, inner.size());
            if (planar) {
                cv::split(scratch.canvas, scratch.planes);
            }
            (planar ? scratch.stack : scratch.canvas)
                .convertTo(results_[index], CV_32F, options_.scale);
        }
    }

    /// It must have done the same job, to within its rounding to 8 bits.
    void verify(const HostArray& frames) const {
        const HostArray want = reference::resize(frames.select(0, 0), options_);
        cv::Mat got;
        results_[0].copyTo(got);
        reference::require_match("OpenCV", interop::view(got).reshape(want.shape()), want,
                                 {.absolute = 1.5 * options_.scale});
    }

private:
    struct Scratch {
        Matrix canvas;
        Matrix stack;
        std::vector<Matrix> planes;
    };

    static cv::Size to_opencv(Size size) {
        return {static_cast<int>(size.width), static_cast<int>(size.height)};
    }

    ResizeOptions options_;
    Placement place_;
    std::vector<Matrix> frames_;
    std::vector<Matrix> results_;
    std::vector<Scratch> scratch_;
};

} // namespace

std::function<double()> opencv_resize(const HostArray& frames, const ResizeOptions& options) {
    const int workers = cv::getNumThreads();
    const auto chain = std::make_shared<OpenCvResize<cv::Mat>>(frames, options, workers);
    const auto run = [chain, workers] {
        cv::parallel_for_({0, workers}, [&](const cv::Range& range) {
            for (int worker = range.start; worker < range.end; ++worker) {
                chain->run_share(static_cast<std::size_t>(worker));
            }
        });
    };
    run();
    chain->verify(frames);
    return [run] { return host_milliseconds(run); };
}

std::function<double()> opencv_opencl_resize(const Context& context, const HostArray& frames,
                                             const ResizeOptions& options) {
    interop::opencv_context({.device = context.device().selector});
    const auto chain = std::make_shared<OpenCvResize<cv::UMat>>(frames, options, 1);
    const auto run = [chain] {
        chain->run_share(0);
        cv::ocl::finish();
    };
    run();
    chain->verify(frames);
    return [run] { return host_milliseconds(run); };
}

} // namespace powertrain::bench
