#include "cuda/resize.hpp"

#include "cuda/support.cuh"

namespace powertrain::cuda {
namespace {

constexpr int channels = 3;
constexpr int block_side = 16;

__global__ void resize_frames(const std::uint8_t* frames, int source_width, int source_height,
                              float* out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    frames += std::size_t{blockIdx.z} * source_width * source_height * channels;
    out += std::size_t{blockIdx.z} * width * height * channels;

    const float u = (x + 0.5) * (double(source_width) / width) - 0.5;
    const float v = (y + 0.5) * (double(source_height) / height) - 0.5;
    const int column = floorf(u);
    const int row = floorf(v);
    const float across = u - column;
    const float down = v - row;
    const int left = max(column, 0) * channels;
    const int right = min(column + 1, source_width - 1) * channels;
    const std::uint8_t* upper = frames + max(row, 0) * source_width * channels;
    const std::uint8_t* lower = frames + min(row + 1, source_height - 1) * source_width * channels;
    float values[channels];
    for (int c = 0; c < channels; ++c) {
        const float top = upper[left + c] * (1 - across) + upper[right + c] * across;
        const float bottom = lower[left + c] * (1 - across) + lower[right + c] * across;
        values[c] = top * (1 - down) + bottom * down;
    }
    for (int c = 0; c < channels; ++c) {
        out[(y * width + x) * channels + c] = values[c];
    }
}

std::size_t samples_of(Size size) {
    return size.width * size.height * channels;
}

} // namespace

struct OriginalResize::State {
    void launch(std::size_t first, std::size_t frames) const {
        const dim3 grid(blocks_for(size.width, block_side), blocks_for(size.height, block_side),
                        frames);
        resize_frames<<<grid, dim3(block_side, block_side)>>>(
            input.get() + first * samples_of(source), source.width, source.height,
            out.get() + first * samples_of(size), size.width, size.height);
    }

    std::size_t count;
    Size source;
    Size size;
    DeviceBuffer<std::uint8_t> input;
    DeviceBuffer<float> out;
};

OriginalResize::OriginalResize(const std::uint8_t* frames, std::size_t count, Size source,
                               Size size)
    : state_(new State{count,
                       source,
                       size,
                       {frames, count * samples_of(source)},
                       DeviceBuffer<float>(count * samples_of(size))}) {}

OriginalResize::~OriginalResize() = default;

double OriginalResize::run() {
    return device_milliseconds([&] {
        for (std::size_t frame = 0; frame < state_->count; ++frame) {
            state_->launch(frame, 1);
        }
    });
}

double OriginalResize::run_as_one_launch() {
    return device_milliseconds([&] { state_->launch(0, state_->count); });
}

void OriginalResize::download(float* out) const {
    state_->out.download(out);
}

} // namespace powertrain::cuda
