#pragma once

#include <npp.h>

#include <powertrain/size.hpp>

#include "cuda/support.cuh"

namespace powertrain::bench {

inline void check_npp(NppStatus status) {
    if (status < NPP_SUCCESS) {
        throw std::runtime_error("NPP failed with status " + std::to_string(status));
    }
}

inline NppStreamContext default_stream() {
    NppStreamContext stream{};
    cudaDeviceProp card{};
    cuda::check(cudaGetDevice(&stream.nCudaDeviceId));
    cuda::check(cudaGetDeviceProperties(&card, stream.nCudaDeviceId));
    stream.nMultiProcessorCount = card.multiProcessorCount;
    stream.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
    stream.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
    stream.nSharedMemPerBlock = card.sharedMemPerBlock;
    stream.nCudaDevAttrComputeCapabilityMajor = card.major;
    stream.nCudaDevAttrComputeCapabilityMinor = card.minor;
    return stream;
}

inline NppiSize npp_size(Size size) {
    return {static_cast<int>(size.width), static_cast<int>(size.height)};
}

} // namespace powertrain::bench
