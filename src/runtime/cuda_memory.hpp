#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/cuda_driver.hpp"
#include "runtime/queue.hpp"

// Memory that CUDA allocates and OpenCL imports, so that both reach it at the full rate.
namespace powertrain::runtime {

/// A Queue's card as CUDA knows it.
struct CudaCard {
    explicit CudaCard(const Device& device);
    CudaCard(const CudaCard&) = delete;
    CudaCard& operator=(const CudaCard&) = delete;
    ~CudaCard();

    int ordinal = 0;
    cu::Handle context = nullptr;
    std::size_t granularity = 0;

    std::mutex mutex;
    /// The shared buffers, by their address in CUDA.
    std::map<cu::Address, std::weak_ptr<Buffer>> buffers;
    /// What a buffer last moved out of. Another thread may have been about to pass it to a kernel.
    cl::Buffer vacated;
};

/// Made on first use. Throws a DeviceError if the device cannot share memory with CUDA.
CudaCard& cuda_card(Queue& queue);

/// While it lives, this thread's calls of CUDA go to the card.
class OnCudaCard {
public:
    explicit OnCudaCard(const CudaCard& card) : pushed_(cu::push_context(card.context) == 0) {}
    OnCudaCard(const OnCudaCard&) = delete;
    OnCudaCard& operator=(const OnCudaCard&) = delete;
    ~OnCudaCard() {
        if (cu::Handle popped = nullptr; pushed_) {
            cu::pop_context(&popped);
        }
    }

private:
    bool pushed_;
};

/// Moves the buffer into shared memory unless it is there, and gives its address in CUDA.
/// It stays there, and so costs nothing when the pool hands it out again.
cu::Address share_with_cuda(const std::shared_ptr<Buffer>& buffer, bool keep_content);

} // namespace powertrain::runtime
