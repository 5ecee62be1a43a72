#include "cuda/raster.hpp"

#include <deque>
#include <memory>

#include "cuda/support.cuh"

namespace powertrain::cuda {
namespace {

using Bytes = DeviceBuffer<std::uint8_t>;
constexpr unsigned block = 256;

__device__ void average(const std::uint8_t* in, std::uint8_t* out, unsigned width, unsigned x,
                        unsigned y) {
    const std::uint8_t* top = in + 2 * y * width + 2 * x;
    out[y * (width / 2) + x] = (top[0] + top[1] + top[width] + top[width + 1]) / 4;
}

__global__ void downsample_per_input(const std::uint8_t* in, std::uint8_t* out, unsigned width,
                                     unsigned pixels) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = index / width;
    const unsigned x = index % width;
    if (index < pixels && x % 2 == 0 && y % 2 == 0) {
        average(in, out, width, x / 2, y / 2);
    }
}

__global__ void downsample_per_output(const std::uint8_t* in, std::uint8_t* out, unsigned width,
                                      unsigned pixels) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < pixels / 4) {
        average(in, out, width, index % (width / 2), index / (width / 2));
    }
}

// The bounds check is ours: the original has none.
__global__ void scatter(const std::uint8_t* in, std::uint8_t* out, unsigned width, unsigned pixels,
                        float angle, float2 translate, uint2 canvas) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    const float x = index % width;
    const float y = index / width;
    const float cos = cosf(angle);
    const float sin = sinf(angle);
    const unsigned to_x = static_cast<int>((__fmul_rn(cos, x) - __fmul_rn(sin, y)) + translate.x);
    const unsigned to_y = static_cast<int>((__fmul_rn(sin, x) + __fmul_rn(cos, y)) + translate.y);
    if (index < pixels && to_x < canvas.x && to_y < canvas.y) {
        out[to_y * canvas.x + to_x] = in[index];
    }
}

} // namespace

RasterOriginal original_pyramid(const std::uint8_t* image, Size size, std::size_t halvings,
                                bool fair) {
    const auto levels = std::make_shared<std::deque<Bytes>>();
    levels->emplace_back(image, size.width * size.height);
    while (levels->size() <= halvings) {
        levels->emplace_back(levels->back().size() / 4);
    }
    const auto launch = [=] {
        for (std::size_t level = 0; level < halvings; ++level) {
            const Bytes& in = (*levels)[level];
            const auto kernel = fair ? downsample_per_output : downsample_per_input;
            kernel<<<blocks_for(fair ? in.size() / 4 : in.size(), block), block>>>(
                in.get(), (*levels)[level + 1].get(), size.width >> level, in.size());
        }
    };
    return {[launch] { return device_milliseconds(launch); },
            [levels](std::uint8_t* host) { levels->back().download(host); }};
}

RasterOriginal original_transform(const std::uint8_t* image, Size size, double angle,
                                  const TransformPlacement& placement) {
    const auto in = std::make_shared<Bytes>(image, size.width * size.height);
    const auto out = std::make_shared<Bytes>(placement.canvas.width * placement.canvas.height);
    out->zero();
    const auto launch = [=] {
        scatter<<<blocks_for(in->size(), block), block>>>(
            in->get(), out->get(), size.width, in->size(), angle,
            make_float2(placement.translate[0], placement.translate[1]),
            make_uint2(placement.canvas.width, placement.canvas.height));
    };
    return {[launch] { return device_milliseconds(launch); },
            [out](std::uint8_t* host) { out->download(host); }};
}

} // namespace powertrain::cuda
