#pragma once

#include <any>
#include <memory>
#include <string_view>

#include "support/function_ref.hpp"

// What it takes to live in a Python process: its lock, signals, warnings, forks and exit.
namespace powertrain::python {

/// A C++ object that Python only holds and hands back: a Context, an Array and the like.
class Handle {
public:
    explicit Handle(std::unique_ptr<std::any> value);
    Handle(Handle&&) = default;
    /// Leaves the object alone in a forked child, where releasing it would wait for ever.
    ~Handle();

    /// Throws in a forked child.
    [[nodiscard]] const std::any& value() const;

private:
    std::unique_ptr<std::any> value_;
    long owner_;
};

/// Called once, on import.
void watch_forks();

/// Precedes each first use of OpenCL. Throws if a process that had used it forked this one.
void start_opencl();

/// Keeps a warning until a thread that holds the GIL can raise it.
void queue_warning(std::string_view message);

/// Runs `work` without the GIL, then raises the warnings that it left.
void run_released(FunctionRef<void()> work);

/// For a running job that has taken the GIL: raises warnings, and throws on Ctrl-C or at exit.
void check_in();

/// Cancels or awaits the calls of other threads, which would crash once the interpreter is gone.
void shut_down();

} // namespace powertrain::python
