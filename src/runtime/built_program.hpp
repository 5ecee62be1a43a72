#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <powertrain/program.hpp>

#include "runtime/queue.hpp"

namespace powertrain::runtime {

struct BuiltKernel {
    std::shared_ptr<Queue> queue;
    std::string name;
    std::size_t parameters = 0;
    std::size_t max_group = 0;
    std::size_t local_memory = 0;
    /// Zeros unless the source has reqd_work_group_size.
    Range required_group;
    /// The library's kernels allow for being launched in parts; a caller's may not.
    mutable std::atomic<bool> ours = false;

    /// Held from setting the first argument to the enqueue.
    std::mutex mutex;
    cl::Kernel handle;
};

struct BuiltProgram {
    std::map<std::string, std::shared_ptr<BuiltKernel>, std::less<>> kernels;
};

} // namespace powertrain::runtime
