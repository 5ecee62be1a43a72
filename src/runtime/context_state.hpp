#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <powertrain/context.hpp>

#include "runtime/buffer_pool.hpp"

namespace powertrain::runtime {

struct Queue;

struct CachedTable {
    std::string head;
    std::string list;
    Array array;
};

struct ContextState {
    ContextState(std::shared_ptr<Queue> device_queue, const ContextOptions& options);

    const std::shared_ptr<Queue> queue;
    const std::function<void(std::string_view)> on_warning;
    BufferPool pool;

    /// Held through a build, so that threads which need the same program build it once.
    std::mutex program_mutex;
    std::map<std::string, std::shared_ptr<BuiltProgram>> programs;

    /// Each family's verdict on an untested driver. The mutex is held through a check.
    const bool checks_driver;
    std::mutex verdict_mutex;
    std::map<std::string_view, std::string> verdicts;

    /// Guards the rest, briefly.
    std::mutex mutex;
    std::map<std::string, Kernel, std::less<>> builtin_kernels;
    /// The most recently used first.
    std::list<CachedTable> tables;
    std::map<std::string_view, std::size_t> tuning;
};

/// The runtime's way into the public handles.
struct Access {
    static ContextState& state(const Context& context) { return *context.state_; }
    static Context context(std::shared_ptr<ContextState> state) {
        return Context(std::move(state));
    }
    static const std::shared_ptr<Buffer>& buffer(const Array& array) { return array.buffer_; }
    static const BuiltKernel& built(const Kernel& kernel) { return *kernel.built_; }

    static Array array(std::shared_ptr<Buffer> buffer, const ArrayLayout& layout,
                       std::size_t offset) {
        Array array;
        static_cast<ArrayLayout&>(array) = layout;
        array.buffer_ = std::move(buffer);
        array.offset_ = offset;
        return array;
    }

    static Kernel kernel(std::shared_ptr<BuiltKernel> built, const Range& group) {
        Kernel kernel;
        kernel.built_ = std::move(built);
        kernel.group_ = group;
        return kernel;
    }

    static Program program(std::shared_ptr<BuiltProgram> built) {
        Program program;
        program.built_ = std::move(built);
        return program;
    }
};

} // namespace powertrain::runtime
