#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

#include <powertrain/resize.hpp>

// cv::Mat and cv::UMat as arrays. Header-only: it uses the OpenCV that your program links.
// Channels stay in OpenCV's order, so set `swap_rb` where a model wants RGB from BGR.
namespace powertrain::interop {

namespace detail {

/// In the order of OpenCV's depths, CV_8U to CV_16F.
inline constexpr std::array<DType, 8> opencv_depths{DType::u8,  DType::i8,  DType::u16, DType::i16,
                                                    DType::i32, DType::f32, DType::f64, DType::f16};

/// The matrix's axes, and one more for the channels if there are several.
template <class Matrix> ArrayLayout layout_of(const Matrix& matrix) {
    const auto depth = static_cast<std::size_t>(matrix.depth());
    if (matrix.empty()) {
        throw InvalidArgument("the OpenCV matrix is empty");
    }
    if (depth >= opencv_depths.size() || matrix.dims >= static_cast<int>(max_rank)) {
        throw InvalidArgument("the OpenCV matrix has an unsupported depth or too many axes");
    }
    Shape shape;
    Strides strides{};
    for (int axis = 0; axis < matrix.dims; ++axis) {
        strides[shape.rank()] = static_cast<std::ptrdiff_t>(matrix.step1(axis));
        shape.push_back(static_cast<std::size_t>(matrix.size[axis]));
    }
    if (matrix.channels() > 1) {
        strides[shape.rank()] = 1;
        shape.push_back(static_cast<std::size_t>(matrix.channels()));
    }
    return {opencv_depths[depth], shape, strides};
}

/// Whether OpenCV's work on this thread and the Context's run in one order.
inline bool shares_queue(const Context& context) {
    return cv::ocl::useOpenCL() && cv::ocl::Queue::getDefault().ptr() == context.queue();
}

/// The buffer that holds the matrix, if the Context can work on it.
inline cl_mem shared_buffer(const Context& context, const cv::UMat& matrix, cv::AccessFlag access) {
    const bool on_device = shares_queue(context) && matrix.u != nullptr &&
                           matrix.u->currAllocator == cv::ocl::getOpenCLAllocator();
    return on_device ? static_cast<cl_mem>(matrix.handle(access)) : nullptr;
}

} // namespace detail

/// The matrix's own memory, as (rows, columns) or (rows, columns, channels). Regions and padded
/// rows need no copy. The matrix must outlive the view.
inline MutableHostView view(const cv::Mat& matrix) {
    return {matrix.data, detail::layout_of(matrix)};
}

/// A Context on the queue that OpenCV uses on this thread, so that cv::UMats need no copy. If
/// `options.device` names a device, or OpenCV has none in use, OpenCV first moves to the one that
/// find_device picks: call this before you make the matrices.
inline Context opencv_context(const ContextOptions& options = {}) {
    if (!cv::ocl::haveOpenCL()) {
        throw DeviceError("OpenCV was built without OpenCL, or finds no driver");
    }
    if (!options.device.empty() || !cv::ocl::useOpenCL()) {
        const Context chosen(options);
        const auto shared = cv::ocl::Context::fromHandle(chosen.handle());
        const cv::ocl::Device& device = shared.device(0);
        cv::ocl::OpenCLExecutionContext::create(shared, device, cv::ocl::Queue(shared, device))
            .bind();
        cv::ocl::setUseOpenCL(true);
    }
    return Context::adopt(static_cast<cl_command_queue>(cv::ocl::Queue::getDefault().ptr()),
                          options);
}

/// Views the matrix's device memory, for reading or writing. It needs a Context from
/// opencv_context. Wrap the matrix again once OpenCV has used it on the host.
inline Array wrap(const Context& context, const cv::UMat& matrix,
                  cv::AccessFlag access = cv::ACCESS_RW) {
    const ArrayLayout layout = detail::layout_of(matrix);
    cl_mem buffer = detail::shared_buffer(context, matrix, access);
    if (buffer == nullptr) {
        throw InvalidArgument("the cv::UMat is not on this Context's queue: use opencv_context()");
    }
    return context.wrap(buffer, layout, matrix.offset / matrix.elemSize1());
}

/// A copy on the device.
inline Array to_array(const Context& context, const cv::Mat& matrix) {
    return context.upload(view(matrix));
}

/// A view for reading where `wrap` allows one, else a copy by way of the host.
inline Array to_array(const Context& context, const cv::UMat& matrix) {
    return detail::shared_buffer(context, matrix, cv::ACCESS_READ) != nullptr
               ? wrap(context, matrix, cv::ACCESS_READ)
               : to_array(context, matrix.getMat(cv::ACCESS_READ));
}

/// Downloads HW, or HWC with up to 4 channels, as a picture. Any other shape becomes a matrix of as
/// many axes, which for NCHW is the blob that cv::dnn takes.
inline cv::Mat to_mat(const Array& array) {
    const auto& depths = detail::opencv_depths;
    const auto* const depth = std::find(depths.begin(), depths.end(), array.dtype());
    const auto too_long = [](std::size_t extent) { return extent > INT_MAX; };
    if (depth == depths.end() ||
        std::any_of(array.shape().begin(), array.shape().end(), too_long)) {
        throw InvalidArgument("a cv::Mat cannot hold " + std::string(name_of(array.dtype())) + ' ' +
                              to_string(array.shape()));
    }
    const bool picture = array.rank() == 3 && array.extent(2) >= 1 && array.extent(2) <= 4;
    const std::vector<int> sizes(array.shape().begin(), array.shape().end() - (picture ? 1 : 0));
    cv::Mat matrix(sizes, CV_MAKETYPE(static_cast<int>(depth - depths.begin()),
                                      picture ? static_cast<int>(array.extent(2)) : 1));
    array.download_into({matrix.data, {array.dtype(), array.shape()}});
    return matrix;
}

/// Where the picture lies in the result of `resize`.
inline Placement placement_of(cv::Size source, const ResizeOptions& options) {
    return resize_placement(
        {static_cast<std::size_t>(source.width), static_cast<std::size_t>(source.height)}, options);
}

inline cv::Rect2d box_to_source(const Placement& placement, const cv::Rect2d& box) {
    const Box source =
        powertrain::box_to_source(placement, {box.x, box.y, box.x + box.width, box.y + box.height});
    return {source.left, source.top, source.right - source.left, source.bottom - source.top};
}

} // namespace powertrain::interop

namespace powertrain {

inline Array resize(const Context& context, const cv::Mat& picture, const ResizeOptions& options) {
    return resize(context, interop::view(picture), options);
}

inline Array resize(const Context& context, const cv::UMat& picture, const ResizeOptions& options) {
    return resize(context, interop::to_array(context, picture), options);
}

/// Pictures of mixed sizes, in one launch.
inline Array resize_batch(const Context& context, std::span<const cv::Mat> pictures,
                          const ResizeOptions& options) {
    std::vector<Reader> views;
    views.reserve(pictures.size());
    for (const cv::Mat& picture : pictures) {
        views.emplace_back(interop::view(picture));
    }
    return resize_batch(context, views, options);
}

/// Reads each matrix where it lies, which takes a launch for each buffer.
inline Array resize_batch(const Context& context, std::span<const cv::UMat> pictures,
                          const ResizeOptions& options) {
    std::vector<Array> arrays;
    arrays.reserve(pictures.size());
    for (const cv::UMat& picture : pictures) {
        arrays.push_back(interop::to_array(context, picture));
    }
    return resize_batch(context, arrays, options);
}

} // namespace powertrain
