#include "runtime/launch_log.hpp"

#include "runtime/driver_quirks.hpp"
#include "support/text.hpp"

namespace powertrain::runtime {
namespace {

constexpr std::size_t launches_between_looks = 64;

} // namespace

LaunchLog::LaunchLog() {
    launches_.reserve(16 * launches_between_looks);
}

void LaunchLog::keep(Launch launch) {
    launches_.push_back(std::move(launch));
    if (launches_.size() % launches_between_looks == 0) {
        drop_ended();
    }
}

void LaunchLog::drop_ended() {
    auto launch = launches_.begin();
    for (; launch != launches_.end(); ++launch) {
        cl_int state = CL_COMPLETE;
        const cl_int asked = launch->event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state);
        state = asked == CL_SUCCESS ? state : asked;
        if (state > CL_COMPLETE) {
            break;
        }
        if (state < CL_COMPLETE && failure_ == CL_SUCCESS) {
            failure_ = state;
            failed_kernel_ = launch->kernel.data();
        }
    }
    launches_.erase(launches_.begin(), launch);
}

void LaunchLog::require_no_failure(const Device& device) {
    const std::lock_guard lock(mutex_);
    drop_ended();
    if (failure_ != CL_SUCCESS) {
        const bool links = device.platform == pocl_platform;
        throw_status(failure_, concat("run kernel ", failed_kernel_, " on ", device.name,
                                      links ? " (PoCL needs the linker ld, and a cache that it "
                                              "can write)"
                                            : ""));
    }
}

} // namespace powertrain::runtime
