#include "harness/measure.hpp"

#include <algorithm>

#include "runtime/profiling.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

constexpr StopRule device_rule{.enough = 11, .settle_ms = 60, .limit_ms = 700};
constexpr StopRule host_rule{.enough = 5, .settle_ms = 0, .limit_ms = 80};
constexpr StopRule baseline_rule{.enough = 7, .settle_ms = 60, .limit_ms = 200};

void prepare_run(const Setting& setting, const Job& job) {
    if (job.in_place) {
        job.reset();
    }
    setting.context.finish();
}

void measure_host_times(const Setting& setting, const Job& job, Result& result) {
    std::vector<double> enqueue_times;
    result.warm_call = sample(host_rule, [&] {
                           prepare_run(setting, job);
                           return host_milliseconds([&] {
                               enqueue_times.push_back(host_milliseconds(job.run));
                               setting.context.finish();
                           });
                       }).median;
    std::sort(enqueue_times.begin(), enqueue_times.end());
    result.enqueue_us = 1e3 * enqueue_times[(enqueue_times.size() - 1) / 2];
}

void measure_baselines(const Job& job, Result& result) {
    for (const Baseline& baseline : job.baselines) {
        try {
            result.baselines[baseline.name] = sample(baseline_rule, baseline.prepare()).median;
        } catch (const std::exception& error) {
            result.notes.push_back(concat(baseline.name, " did not run: ", error.what()));
        }
    }
}

} // namespace

double run_checked(const Setting& setting, const Job& job) {
    require(job.reset && job.verify, "the workload has no check");
    job.reset();
    setting.context.finish();
    const double milliseconds = host_milliseconds([&] {
        job.run();
        setting.context.finish();
    });
    job.verify();
    return milliseconds;
}

Timing time_job(const Setting& setting, const Job& job) {
    return sample(device_rule, [&] {
        prepare_run(setting, job);
        return runtime::time_on_device(setting.context, job.run).milliseconds;
    });
}

Result measure(const Setting& setting, const Workload& workload, bool with_baselines) {
    Result result;
    result.name = workload.name;
    result.neighbour = workload.neighbour;
    const bool on_cpu = setting.context.device().kind == DeviceKind::cpu;
    // A GPU's targets are for the full sizes.
    result.target = on_cpu ? workload.cpu_target : setting.quick ? Target{} : workload.gpu_target;
    try {
        const Job job = workload.make(setting);
        result.description = job.description;
        result.bytes = job.bytes;
        result.updates = job.updates;
        result.first_call = run_checked(setting, job);
        result.device = time_job(setting, job);
        if (workload.neighbour.empty()) {
            prepare_run(setting, job);
            result.commands = runtime::time_on_device(setting.context, job.run).commands;
            measure_host_times(setting, job, result);
        }
        if (with_baselines && job.end_to_end) {
            result.end_to_end =
                sample(host_rule, [&] { return host_milliseconds(job.end_to_end); }).median;
        }
        result.verified = true;
        if (with_baselines) {
            measure_baselines(job, result);
        }
    } catch (const std::exception& error) {
        result.notes.emplace_back(error.what());
    }
    setting.context.trim();
    return result;
}

} // namespace powertrain::bench
