#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/launch_log.hpp"
#include "runtime/opencl.hpp"
#include "runtime/small_upload.hpp"
#include "support/host_pool.hpp"

namespace powertrain::runtime {

struct CudaCard;

struct TimedCommand {
    /// Empty for a transfer.
    std::string kernel;
    cl::Event event;
};

/// The part of a Context that its arrays and kernels keep alive.
struct Queue {
    Queue(Device described, cl::Context owner, cl::CommandQueue in_order);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue();

    /// Where a command stores its event while time_on_device runs; otherwise null.
    cl::Event* timing_event(std::string_view kernel = {});

    /// Takes the status of any wait for results, and names the kernel if one has failed.
    void check_wait(cl_int status, std::string_view action);
    void finish();

    const Device device;
    const cl::Context context;
    const cl::CommandQueue commands;
    /// The driver's, which touch only its slots. Without a bus, they are `commands`.
    const cl::CommandQueue uploads;
    const cl::CommandQueue downloads;
    const std::size_t max_launch_items;
    /// By a display's watchdog.
    const bool watched;
    LaunchLog launches;

    std::atomic<std::size_t> allocated_bytes = 0;

    /// Pinned memory that transfers pass through, and the memory of large downloads.
    HostPool staging{std::size_t{1} << 30U};
    HostPool results{std::size_t{1} << 30U};

    SmallUploads small_uploads;

    std::mutex pinned_mutex;
    /// The end of each pinned range, by its start.
    std::map<const std::byte*, const std::byte*> pinned_ranges;

    std::mutex loan_mutex;
    std::shared_ptr<CudaCard> cuda;

    std::atomic<bool> timing = false;
    std::mutex timing_mutex;
    std::deque<TimedCommand> timed_commands;
    /// Host time inside the driver's launches while `timing`.
    std::atomic<double> launch_milliseconds = 0;
};

std::shared_ptr<Queue> open_queue(const Device& device, cl_command_queue_properties properties);

/// Retains a caller's queue.
std::shared_ptr<Queue> adopt_queue(cl_command_queue handle);

/// Another runtime that reaches a buffer, with work of its own that may outlast a loan.
struct Borrower {
    Borrower() = default;
    Borrower(const Borrower&) = delete;
    Borrower& operator=(const Borrower&) = delete;
    virtual ~Borrower() = default;

    virtual void note_return() noexcept = 0;
    /// For all its work so far if the buffer is on loan, else for that before the last return.
    virtual void wait(bool on_loan) noexcept = 0;
};

/// One OpenCL buffer, shared by the arrays that view it.
struct Buffer {
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { queue->allocated_bytes -= owned_bytes; }

    std::shared_ptr<Queue> queue;
    cl::Buffer memory;
    /// 0 for a caller's buffer.
    std::size_t owned_bytes = 0;
    /// A sub-buffer's parent (else the buffer itself), and where in it this one starts.
    cl_mem root = nullptr;
    std::size_t origin = 0;
    /// Of the first byte. Only a caller's host pointer can make it less.
    std::size_t alignment = 64;

    /// See loans.hpp. The borrower is set once, before the flag.
    std::atomic<std::size_t> loans = 0;
    std::atomic<bool> has_borrower = false;
    std::unique_ptr<Borrower> borrower;
    std::weak_ptr<std::byte> mapping;
};

} // namespace powertrain::runtime
