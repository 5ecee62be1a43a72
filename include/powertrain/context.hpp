#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <powertrain/array.hpp>
#include <powertrain/device.hpp>
#include <powertrain/error.hpp>
#include <powertrain/program.hpp>
#include <powertrain/streams.hpp>

namespace powertrain {

namespace runtime {
struct ContextState;
} // namespace runtime

struct ContextOptions {
    /// A selector as for find_device. Empty takes POWERTRAIN_DEVICE, else the best device.
    std::string device{};
    /// Receives warnings, perhaps from several threads. Empty prints them on standard error.
    std::function<void(std::string_view)> on_warning{};
};

/// Device memory that a Context has allocated, in bytes.
struct MemoryUsage {
    std::size_t in_use = 0;
    /// Kept for reuse.
    std::size_t idle = 0;
    /// How often the driver has been asked for a buffer.
    std::size_t allocations = 0;
};

/// One device with its queue, programs and memory. Copies share all of that, and are safe to use
/// from several threads. Work runs in the order in which it was enqueued.
/// A Context does not survive fork(): fork first, or spawn.
class POWERTRAIN_API Context {
public:
    Context();
    explicit Context(std::string_view device);
    explicit Context(const ContextOptions& options);

    /// Works on the caller's in-order queue, which it retains. `options.device` is not used.
    static Context adopt(cl_command_queue queue, const ContextOptions& options = {});

    [[nodiscard]] const Device& device() const noexcept;
    [[nodiscard]] cl_context handle() const noexcept;
    [[nodiscard]] cl_command_queue queue() const noexcept;

    /// An uninitialised contiguous array. Throws OutOfMemory with both sizes if it cannot fit.
    [[nodiscard]] Array empty(DType dtype, const Shape& shape) const;
    [[nodiscard]] Array zeros(DType dtype, const Shape& shape) const;

    /// A contiguous copy on the device. `source` is free again on return.
    [[nodiscard]] Array upload(const HostView& source) const;

    /// The same from a pointer, std::vector, std::array or std::span.
    template <class Elements>
    [[nodiscard]] Array upload(const Elements& elements, const Shape& shape) const {
        return upload(HostView(elements, shape));
    }

    /// Views the caller's buffer, which it retains, from element `offset` on. Nothing is copied.
    [[nodiscard]] Array wrap(cl_mem buffer, const ArrayLayout& layout,
                             std::size_t offset = 0) const;

    /// Uninitialised host memory that moves to and from the device at the full rate of the bus.
    [[nodiscard]] HostArray pinned(DType dtype, const Shape& shape) const;

    /// Builds OpenCL C, or finds it in the memory or disk cache. A DeviceError holds the build log.
    [[nodiscard]] Program program(std::string_view source, std::string_view options = {}) const;

    /// Waits for all enqueued work.
    void finish() const;

    [[nodiscard]] MemoryUsage memory_usage() const;

    /// Gives back idle memory, on the device and on the host, and cached tables.
    void trim() const;

    /// Sends a message to ContextOptions::on_warning.
    void warn(std::string_view message) const;

private:
    friend struct runtime::Access;
    explicit Context(std::shared_ptr<runtime::ContextState> state);

    std::shared_ptr<runtime::ContextState> state_;
};

} // namespace powertrain
