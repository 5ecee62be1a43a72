#include "cuda/sinogram.hpp"

#include <algorithm>
#include <vector>

#include "cuda/support.cuh"

namespace powertrain::cuda {
namespace {

const dim3 square_block(32, 32);
const dim3 row_block(256, 1);

dim3 grid_for(dim3 block, std::size_t width, std::size_t height, std::size_t depth = 1) {
    return {blocks_for(width, block.x), blocks_for(height, block.y), static_cast<unsigned>(depth)};
}

__device__ int thread_x() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ int thread_y() {
    return blockIdx.y * blockDim.y + threadIdx.y;
}

__global__ void transpose_all(const float* radios, float* out, int angles, int columns) {
    const int x = thread_x();
    const std::size_t angle = thread_y();
    if (x < columns && angle < angles) {
        out[(blockIdx.z * std::size_t(angles) + angle) * columns + x] =
            radios[(angle * gridDim.z + blockIdx.z) * columns + x];
    }
}

__global__ void reverse_rows(float* rows, int width, int height) {
    const int x = thread_x();
    if (x < width / 2 && thread_y() < height) {
        float* row = rows + std::size_t(thread_y()) * width;
        const float first = row[x];
        row[x] = row[width - 1 - x];
        row[width - 1 - x] = first;
    }
}

struct Halves {
    int angles;
    int columns;
    int width;
    std::size_t row_step;
    /// Reverses the columns on the way in and out, where the original takes two more passes.
    bool flipped;
};

__global__ void blend(const float* in, float* out, const float* shares, Halves halves) {
    const int x = thread_x();
    const int row = thread_y();
    const int rows = (halves.angles + 1) / 2;
    if (x >= halves.width || row >= rows) {
        return;
    }
    const auto at = [&](int angle, int column) {
        column = halves.flipped ? halves.columns - 1 - column : column;
        return angle < halves.angles
                   ? in[angle * halves.row_step + std::size_t(blockIdx.z) * halves.columns + column]
                   : 0.0F;
    };
    const int first_blended = halves.width - halves.columns;
    float value;
    if (x < first_blended) {
        value = at(row, x);
    } else if (x >= halves.columns) {
        value = at(row + rows, halves.width - 1 - x);
    } else {
        const float share = shares[x - first_blended];
        value = (1 - share) * at(row, x) + share * at(row + rows, halves.width - 1 - x);
    }
    out[(std::size_t(blockIdx.z) * rows + row) * halves.width +
        (halves.flipped ? halves.width - 1 - x : x)] = value;
}

__global__ void fade(float* sinograms, const float* factors, int first, int count, int angles,
                     int columns) {
    const int x = thread_x();
    if (x >= first && x < first + count && thread_y() < angles) {
        sinograms[(blockIdx.z * std::size_t(angles) + thread_y()) * columns + x] *=
            factors[x - first];
    }
}

__global__ void chebyshev(float* sinograms, int slices, int angles, int columns) {
    const int slice = blockIdx.z * blockDim.z + threadIdx.z;
    if (thread_y() >= angles || slice >= slices) {
        return;
    }
    float* row = sinograms + (std::size_t(slice) * angles + thread_y()) * columns;
    float products[3] = {};
    float norms[3] = {};
    for (int x = 0; x < columns; ++x) {
        const float u = (2.0F * x + 1 - columns) / columns;
        const float shapes[3] = {1, u, 3 * u * u - 1};
        for (int i = 0; i < 3; ++i) {
            products[i] += row[x] * shapes[i];
            norms[i] += shapes[i] * shapes[i];
        }
    }
    for (int x = 0; x < columns; ++x) {
        const float u = (2.0F * x + 1 - columns) / columns;
        row[x] -= products[0] / norms[0] + u * (products[1] / norms[1]) +
                  (3 * u * u - 1) * (products[2] / norms[2]);
    }
}

template <bool divide>
__global__ void combine(float* sinograms, const float* array, int width, int height) {
    if (thread_x() < width && thread_y() < height) {
        const std::size_t index = std::size_t(thread_y()) * width + thread_x();
        float& value = sinograms[blockIdx.z * std::size_t(width) * height + index];
        value = divide ? value / array[index] : value - array[index];
    }
}

std::vector<float> ramp_of(int count, bool falling) {
    std::vector<float> ramp(std::max(count, 1));
    for (int index = 0; index < count; ++index) {
        ramp[falling ? count - 1 - index : index] = float(index) / std::max(count - 1, 1);
    }
    return ramp;
}

} // namespace

struct SinoOriginal::State {
    SinoProblem problem;
    bool fair;
    int slices = problem.slices;
    int angles = problem.angles;
    int columns = problem.columns;
    std::size_t pixels = problem.angles * problem.columns;
    bool left = problem.axis < (columns - 1) / 2.0;
    int overlap = int(2 * (left ? problem.axis : columns - 1 - problem.axis));
    int width = (2 * columns - overlap) / 2 * 2;
    int rows = (angles + 1) / 2;
    DeviceBuffer<float> input{problem.input, slices* pixels};
    DeviceBuffer<float> out{problem.step == SinoStep::stitch ? std::size_t(slices) * rows * width
                                                             : input.size()};
    DeviceBuffer<float> scratch{pixels + columns};
    DeviceBuffer<float> ramp{2 * problem.columns};

    void copy_slice(int slice, float* target) const {
        const std::size_t row = columns * sizeof(float);
        check(cudaMemcpy2DAsync(target, row, input.get() + std::size_t(slice) * columns,
                                slices * row, row, angles, cudaMemcpyDeviceToDevice));
    }

    void transpose() const {
        if (fair) {
            transpose_all<<<grid_for(row_block, columns, angles, slices), row_block>>>(
                input.get(), out.get(), angles, columns);
        }
        for (int slice = 0; slice < slices && !fair; ++slice) {
            copy_slice(slice, out.get() + slice * pixels);
        }
    }

    void stitch() const {
        if (fair) {
            blend<<<grid_for(row_block, width, rows, slices), row_block>>>(
                input.get(), out.get(), ramp.get(),
                {angles, columns, width, std::size_t(slices) * columns, left});
        }
        const dim3 grid = grid_for(square_block, width, rows);
        for (int slice = 0; slice < slices && !fair; ++slice) {
            float* target = out.get() + std::size_t(slice) * rows * width;
            copy_slice(slice, scratch.get());
            if (angles % 2 == 1) {
                check(cudaMemsetAsync(scratch.get() + pixels, 0, columns * sizeof(float)));
            }
            if (left) {
                reverse_rows<<<grid_for(square_block, columns, angles), square_block>>>(
                    scratch.get(), columns, angles);
            }
            blend<<<grid, square_block>>>(scratch.get(), target, ramp.get(),
                                          {2 * rows, columns, width, std::size_t(columns), false});
            if (left) {
                reverse_rows<<<grid, square_block>>>(target, width, rows);
            }
        }
    }

    void weight() const {
        const int first = left ? 0 : columns - overlap;
        if (fair) {
            fade<<<grid_for(row_block, overlap, angles, slices), row_block>>>(
                out.get() + first, ramp.get(), 0, overlap, angles, columns);
        }
        for (int slice = 0; slice < slices && !fair; ++slice) {
            fade<<<dim3(columns, angles), square_block>>>(out.get() + slice * pixels, ramp.get(),
                                                          first, overlap, angles, columns);
        }
    }

    void normalize() const {
        if (problem.step == SinoStep::chebyshev) {
            chebyshev<<<dim3(1, blocks_for(angles, 64), blocks_for(slices, 16)), dim3(1, 64, 16)>>>(
                out.get(), slices, angles, columns);
            return;
        }
        const auto kernel = problem.step == SinoStep::divide ? combine<true> : combine<false>;
        if (fair) {
            kernel<<<grid_for(row_block, columns, angles, slices), row_block>>>(
                out.get(), scratch.get(), columns, angles);
        }
        for (int slice = 0; slice < slices && !fair; ++slice) {
            kernel<<<grid_for(square_block, angles, columns), square_block>>>(
                out.get() + slice * pixels, scratch.get(), angles, columns);
        }
    }
};

SinoOriginal::SinoOriginal(const SinoProblem& problem, bool fair)
    : state_(new State{problem, fair}) {
    State& state = *state_;
    if (problem.array != nullptr) {
        check(cudaMemcpy(state.scratch.get(), problem.array, state.pixels * sizeof(float),
                         cudaMemcpyHostToDevice));
    }
    std::vector<float> ramp = problem.step == SinoStep::stitch
                                  ? ramp_of(2 * state.columns - state.width, false)
                                  : ramp_of(state.overlap, !state.left);
    ramp.resize(state.ramp.size());
    state.ramp.upload(ramp.data());
}

SinoOriginal::~SinoOriginal() = default;

double SinoOriginal::run() {
    const State& state = *state_;
    const SinoStep step = state.problem.step;
    if (step == SinoStep::transpose || step == SinoStep::stitch) {
        return device_milliseconds(
            [&] { step == SinoStep::transpose ? state.transpose() : state.stitch(); });
    }
    check(cudaMemcpy(state.out.get(), state.input.get(), state.out.size() * sizeof(float),
                     cudaMemcpyDeviceToDevice));
    return device_milliseconds(
        [&] { step == SinoStep::weight ? state.weight() : state.normalize(); });
}

void SinoOriginal::download(std::span<float> out) const {
    if (out.size() != state_->out.size()) {
        throw std::runtime_error("the original's result has another size");
    }
    state_->out.download(out.data());
}

} // namespace powertrain::cuda
