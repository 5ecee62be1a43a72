#pragma once

#include <array>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/opencl.hpp"

namespace powertrain::runtime {

/// The launches of one queue that have not been seen to end. A driver may accept a kernel, fail to
/// run it and report success from every later call: only the launch's own event tells.
class LaunchLog {
public:
    LaunchLog();

    /// `enqueue` stores the launch's event in its argument, and returns a status.
    template <class Enqueue> cl_int record(std::string_view kernel, const Enqueue& enqueue) {
        const std::lock_guard lock(mutex_);
        Launch launch{};
        kernel.copy(launch.kernel.data(), launch.kernel.size() - 1);
        const cl_int status = enqueue(launch.event);
        if (status == CL_SUCCESS) {
            keep(std::move(launch));
        }
        return status;
    }

    /// Once a launch has failed this always throws, since any array may hold its missing result.
    void require_no_failure(const Device& device);

private:
    struct Launch {
        cl::Event event;
        std::array<char, 56> kernel;
    };

    void keep(Launch launch);
    void drop_ended();

    std::mutex mutex_;
    /// In the queue's order.
    std::vector<Launch> launches_;
    std::string failed_kernel_;
    cl_int failure_ = CL_SUCCESS;
};

} // namespace powertrain::runtime
