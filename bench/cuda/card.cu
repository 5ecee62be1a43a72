#include "cuda/card.hpp"

#include <cuda_runtime.h>

namespace powertrain::cuda {

bool select_card(const std::string& name) {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
        return false;
    }
    for (int card = 0; card < count; ++card) {
        cudaDeviceProp properties{};
        if (cudaGetDeviceProperties(&properties, card) == cudaSuccess && name == properties.name) {
            return cudaSetDevice(card) == cudaSuccess;
        }
    }
    return false;
}

} // namespace powertrain::cuda
