#include "runtime/profiling.hpp"

#include <utility>

#include "runtime/context_state.hpp"
#include "runtime/queue.hpp"
#include "support/stopwatch.hpp"

namespace powertrain::runtime {
namespace {

double milliseconds_of(const TimedCommand& first, const TimedCommand& last) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    check(first.event.getProfilingInfo(CL_PROFILING_COMMAND_START, &start),
          "read the device's clock");
    check(last.event.getProfilingInfo(CL_PROFILING_COMMAND_END, &end), "read the device's clock");
    return static_cast<double>(end - start) * 1e-6;
}

} // namespace

Context profiling_context(const Device& device, const ContextOptions& options) {
    return Access::context(
        std::make_shared<ContextState>(open_queue(device, CL_QUEUE_PROFILING_ENABLE), options));
}

DeviceTime time_on_device(const Context& context, const std::function<void()>& work) {
    Queue& queue = *Access::state(context).queue;
    context.finish();
    queue.timed_commands.clear();
    queue.timing = true;
    try {
        work();
    } catch (...) {
        queue.timing = false;
        throw;
    }
    queue.timing = false;
    context.finish();
    const std::deque<TimedCommand> commands = std::exchange(queue.timed_commands, {});
    if (commands.empty()) {
        throw Error("the timed work enqueued nothing");
    }
    DeviceTime time{milliseconds_of(commands.front(), commands.back()), commands.size(), {}};
    for (const TimedCommand& command : commands) {
        if (!command.kernel.empty()) {
            time.kernels[command.kernel] += milliseconds_of(command, command);
        }
    }
    return time;
}

std::vector<double> host_overheads(const Context& context, const std::function<void()>& work,
                                   std::size_t calls) {
    Queue& queue = *Access::state(context).queue;
    std::vector<double> overheads(calls);
    time_on_device(context, [&] {
        for (double& overhead : overheads) {
            queue.launch_milliseconds = 0;
            const Stopwatch stopwatch;
            work();
            overhead = stopwatch.milliseconds() - queue.launch_milliseconds;
        }
    });
    return overheads;
}

} // namespace powertrain::runtime
