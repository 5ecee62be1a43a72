#include "python/process.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <powertrain/error.hpp>

#include "python/convert.hpp"
#include "support/os/process.hpp"

namespace powertrain::python {
namespace {

/// Process-wide, as the interpreter and the drivers are.
struct ProcessState {
    bool inherited_opencl = false;
    /// Another thread may have held one of the locks of this library, GDAL or HDF5.
    bool forked_during_a_call = false;
    std::atomic<bool> uses_opencl = false;
    std::atomic<int> running_calls = 0;
    std::atomic<std::thread::id> exiting_thread{};
    std::mutex warnings_mutex{};
    std::vector<std::string> warnings{};
};

ProcessState* process = new ProcessState;

/// The parent's state may be locked or counted by threads that the child does not have.
void restart_in_child() {
    process = new ProcessState{
        .inherited_opencl = process->inherited_opencl || process->uses_opencl,
        .forked_during_a_call = process->forked_during_a_call || process->running_calls > 0};
}

[[noreturn]] void throw_forked() {
    throw DeviceError("OpenCL does not survive fork(), and this process was forked from one that "
                      "had used it. Use multiprocessing's 'spawn' or 'forkserver' start method, or "
                      "fork before the first use of a device");
}

void stop_if_exiting() {
    const std::thread::id exiting = process->exiting_thread;
    if (exiting != std::thread::id{} && exiting != std::this_thread::get_id()) {
        PyErr_SetNone(PyExc_SystemExit); // It ends a thread without a traceback.
        throw nb::python_error();
    }
}

void raise_warnings() {
    std::vector<std::string> messages;
    {
        const std::lock_guard lock(process->warnings_mutex);
        messages.swap(process->warnings);
    }
    for (const std::string& message : messages) {
        package_attribute("_errors", "warn")(to_python(message));
    }
}

struct RunningCall {
    RunningCall() { ++process->running_calls; }
    RunningCall(const RunningCall&) = delete;
    ~RunningCall() { --process->running_calls; }
};

} // namespace

Handle::Handle(std::unique_ptr<std::any> value)
    : value_(std::move(value)), owner_(os::process_id()) {}

Handle::~Handle() {
    if (owner_ != os::process_id()) {
        [[maybe_unused]] const std::any* const abandoned = value_.release();
    }
}

const std::any& Handle::value() const {
    if (owner_ != os::process_id()) {
        throw_forked();
    }
    return *value_;
}

void start_opencl() {
    if (process->inherited_opencl) {
        throw_forked();
    }
    process->uses_opencl = true;
}

void queue_warning(std::string_view message) {
    const std::lock_guard lock(process->warnings_mutex);
    process->warnings.emplace_back(message);
}

void run_released(FunctionRef<void()> work) {
    stop_if_exiting();
    if (process->forked_during_a_call) {
        throw DeviceError("this process was forked during a call to powertrain, whose locks it "
                          "cannot release. Use multiprocessing's 'spawn' or 'forkserver' start "
                          "method");
    }
    std::exception_ptr failure;
    {
        const RunningCall counted;
        const nb::gil_scoped_release released;
        try {
            work();
        } catch (...) {
            failure = std::current_exception();
        }
    }
    raise_warnings();
    if (failure) {
        std::rethrow_exception(failure);
    }
}

void check_in() {
    stop_if_exiting();
    raise_warnings();
    if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
    }
}

void watch_forks() {
    os::call_in_forked_child(restart_in_child);
}

void shut_down() {
    process->exiting_thread = std::this_thread::get_id();
    const nb::gil_scoped_release released;
    while (process->running_calls > 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

} // namespace powertrain::python
