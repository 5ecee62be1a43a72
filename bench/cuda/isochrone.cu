#include "cuda/isochrone.hpp"

#include <cmath>
#include <vector>

#include "cuda/support.cuh"

namespace powertrain::cuda {
namespace {

constexpr int bands = 7;
constexpr int most_taps = 31 * 31;
constexpr int block_side = 32;
constexpr float no_id = -9999;

__global__ void widen_lists(const int* narrow, double* wide, std::size_t count) {
    const std::size_t index = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
    if (index < count) {
        wide[index] = narrow[index];
    }
}

__device__ bool is_listed(const double* list, int list_width, float id) {
    for (int column = 0; column < list_width; ++column) {
        if (list[column] == id) {
            return true;
        }
    }
    return false;
}

/// The original's layout: a thread for each cell with x along the rows, the window copied to
/// per-thread arrays, and a search of the list for each of its cells.
__global__ void __launch_bounds__(block_side* block_side)
    smooth_original(const float* raster, int height, int width, const double* lists, int list_width,
                    const float* gaussian, int size, float* table) {
    const int y = blockIdx.x * blockDim.x + threadIdx.x;
    const int x = blockIdx.y * blockDim.y + threadIdx.y;
    const int plane = height * width;
    if (y >= height || x >= width || raster[(bands + 1) * plane + y * width + x] == no_id) {
        return;
    }
    const auto pivot = static_cast<std::size_t>(raster[(bands + 1) * plane + y * width + x]);
    float values[bands][most_taps] = {};
    float weights[most_taps] = {};

    // Counting from the clipped corner is what shifts the Gaussian at the top and left edges.
    const int top = max(y - size / 2, 0);
    const int left = max(x - size / 2, 0);
    for (int v = top; v <= min(y + size / 2, height - 1); ++v) {
        for (int u = left; u <= min(x + size / 2, width - 1); ++u) {
            const float id = raster[bands * plane + v * width + u];
            if (id != no_id && is_listed(lists + pivot * list_width, list_width, id)) {
                const int tap = (v - top) * size + (u - left);
                weights[tap] = gaussian[tap];
                for (int band = 0; band < bands; ++band) {
                    values[band][tap] = raster[band * plane + v * width + u];
                }
            }
        }
    }
    float total = 0;
    for (int tap = 0; tap < size * size; ++tap) {
        total += weights[tap];
    }
    for (int tap = 0; tap < size * size && total > 0; ++tap) {
        weights[tap] /= total;
    }
    table[pivot * (bands + 1)] = static_cast<float>(pivot);
    for (int band = 0; band < bands; ++band) {
        double sum = 0;
        for (int tap = 0; tap < size * size; ++tap) {
            sum += values[band][tap] * weights[tap];
        }
        table[pivot * (bands + 1) + band + 1] = static_cast<float>(sum);
    }
}

std::vector<float> gaussian_window(int size, double sigma) {
    std::vector<float> window;
    for (int dy = -size / 2; dy <= size / 2; ++dy) {
        for (int dx = -size / 2; dx <= size / 2; ++dx) {
            window.push_back(
                static_cast<float>(std::exp(-(dy * dy + dx * dx) / (2 * sigma * sigma))));
        }
    }
    return window;
}

} // namespace

double isochrone_original(const IsochroneInput& input, float* table) {
    const std::size_t cells = std::size_t(input.height) * input.width;
    const DeviceBuffer<float> raster(input.raster, (bands + 2) * cells);
    const DeviceBuffer<int> narrow(input.lists, input.list_rows * input.list_width);
    const DeviceBuffer<double> lists(narrow.size());
    widen_lists<<<blocks_for(lists.size(), 256), 256>>>(narrow.get(), lists.get(), lists.size());
    const std::vector<float> window = gaussian_window(input.size, input.sigma);
    const DeviceBuffer<float> gaussian(window.data(), window.size());
    const DeviceBuffer<float> results(cells * (bands + 1));
    results.zero();

    const auto launch = [&](int height) {
        const dim3 blocks(blocks_for(input.height, block_side),
                          blocks_for(input.width, block_side));
        smooth_original<<<blocks, dim3(block_side, block_side)>>>(
            raster.get(), height, input.width, lists.get(), input.list_width, gaussian.get(),
            input.size, results.get());
    };
    launch(0); // The first launch sets gigabytes aside for the per-thread arrays; it is not timed.
    const double milliseconds = device_milliseconds([&] { launch(input.height); });
    if (table != nullptr) {
        results.download(table);
    }
    return milliseconds;
}

} // namespace powertrain::cuda
