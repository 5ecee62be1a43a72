#include "runtime/queue.hpp"

#include "runtime/driver_quirks.hpp"
#include "runtime/limits.hpp"
#include "support/os/signals.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {
namespace {

cl::CommandQueue transfer_queue(const Queue& queue) {
    if (queue.device.shares_host_memory) {
        return queue.commands;
    }
    cl_int status = CL_SUCCESS;
    cl::CommandQueue commands(queue.context, cl::Device(queue.device.id, true),
                              cl_command_queue_properties{0}, &status);
    check(status, "make a queue on " + queue.device.name);
    return commands;
}

} // namespace

Queue::Queue(Device described, cl::Context owner, cl::CommandQueue in_order)
    : device(std::move(described)), context(std::move(owner)), commands(std::move(in_order)),
      uploads(transfer_queue(*this)), downloads(transfer_queue(*this)),
      max_launch_items(limits_from_environment().launch), watched(has_watchdog(device)) {}

Queue::~Queue() {
    staging.clear();
    uploads.finish();
    // Drivers crash if the process exits while their threads still compile or run a kernel.
    commands.finish();
}

void Queue::check_wait(cl_int status, std::string_view action) {
    launches.require_no_failure(device);
    check(status, action);
}

void Queue::finish() {
    check_wait(commands.finish(), "wait for the device");
}

cl::Event* Queue::timing_event(std::string_view kernel) {
    if (!timing) {
        return nullptr;
    }
    const std::lock_guard lock(timing_mutex);
    return &timed_commands.emplace_back(TimedCommand{std::string(kernel), {}}).event;
}

std::shared_ptr<Queue> open_queue(const Device& device, cl_command_queue_properties properties) {
    const os::HostHandlersKept handlers;
    const cl::Device handle(device.id, true);
    cl_platform_id platform = nullptr;
    check(handle.getInfo(CL_DEVICE_PLATFORM, &platform), "find the platform of " + device.name);
    const std::array<cl_context_properties, 3> on_platform{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    cl_int status = CL_SUCCESS;
    cl::Context context(handle, on_platform.data(), nullptr, nullptr, &status);
    check(status, "open " + device.name);
    cl::CommandQueue commands(context, handle, properties, &status);
    check(status, "make a queue on " + device.name);
    return std::make_shared<Queue>(device, std::move(context), std::move(commands));
}

std::shared_ptr<Queue> adopt_queue(cl_command_queue handle) {
    require(handle != nullptr, "adopt: the queue is null");
    cl::CommandQueue commands(handle, true);
    cl_command_queue_properties properties = 0;
    cl::Context context;
    cl::Device device;
    check(commands.getInfo(CL_QUEUE_PROPERTIES, &properties), "inspect the queue");
    check(commands.getInfo(CL_QUEUE_CONTEXT, &context), "inspect the queue");
    check(commands.getInfo(CL_QUEUE_DEVICE, &device), "inspect the queue");
    require((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
            "adopt: the queue runs out of order, and operations need an in-order one");
    return std::make_shared<Queue>(describe_device(device), std::move(context),
                                   std::move(commands));
}

} // namespace powertrain::runtime
