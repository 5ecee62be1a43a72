#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include <cuda_runtime.h>

namespace powertrain::cuda {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
    }
}

inline unsigned blocks_for(std::size_t threads, std::size_t block) {
    return static_cast<unsigned>((threads + block - 1) / block);
}

template <class T> class DeviceBuffer {
public:
    explicit DeviceBuffer(std::size_t count) : count_(count) {
        check(cudaMalloc(&data_, count * sizeof(T)));
    }
    DeviceBuffer(const T* host, std::size_t count) : DeviceBuffer(count) { upload(host); }
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;
    ~DeviceBuffer() { cudaFree(data_); }

    [[nodiscard]] T* get() const { return data_; }
    [[nodiscard]] std::size_t size() const { return count_; }
    void zero() const { check(cudaMemset(data_, 0, count_ * sizeof(T))); }
    void upload(const T* host) const {
        check(cudaMemcpy(data_, host, count_ * sizeof(T), cudaMemcpyHostToDevice));
    }
    void download(T* host) const {
        check(cudaMemcpy(host, data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    }

private:
    T* data_ = nullptr;
    std::size_t count_;
};

/// Device time of what `launch` puts on the default stream.
template <class Launch> double device_milliseconds(const Launch& launch) {
    struct Event {
        Event() { check(cudaEventCreate(&handle)); }
        ~Event() { cudaEventDestroy(handle); }
        cudaEvent_t handle{};
    } start, stop;
    check(cudaEventRecord(start.handle));
    launch();
    check(cudaGetLastError());
    check(cudaEventRecord(stop.handle));
    check(cudaEventSynchronize(stop.handle));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.handle, stop.handle));
    return milliseconds;
}

} // namespace powertrain::cuda
