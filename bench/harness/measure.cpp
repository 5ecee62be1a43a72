#include "harness/measure.hpp"

#include <algorithm>

#include "runtime/profiling.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

constexpr StopRule device_rule{.enough = 11, .settle_ms = 60, .limit_ms = 700};
constexpr StopRule host_rule{.enough = 5, .settle_ms = 0, .limit_ms = 80};
constexpr StopRule baseline_rule{.enough = 7, .settle_ms = 60, .limit_ms = 200};
constexpr StopRule stream_rule{.enough = 9, .settle_ms = 0, .limit_ms = 600};
constexpr StopRule job_rule{.enough = 5, .settle_ms = 0, .limit_ms = 4000};
constexpr StopRule turn_rule{.enough = 3, .settle_ms = 10, .limit_ms = 40};

void prepare_run(const Setting& setting, const Job& job) {
    if (job.in_place) {
        job.reset();
    }
    setting.context.finish();
}

Timing time_by(const StopRule& rule, const Setting& setting, const Job& job) {
    return sample(rule, [&] {
        prepare_run(setting, job);
        return runtime::time_on_device(setting.context, job.run).milliseconds;
    });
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
    result.enqueue_us = 1e3 * summarise(enqueue_times).median;
    prepare_run(setting, job);
    const runtime::DeviceTime profile = runtime::time_on_device(setting.context, job.run);
    result.commands = profile.commands;
    result.kernels = profile.kernels;
    prepare_run(setting, job);
    const double overhead = summarise(runtime::host_overheads(setting.context, job.run, 5)).median;
    const bool waits = overhead > std::max(result.device.median / 2, 0.1);
    result.overhead_us = waits ? 0 : 1e3 * overhead;
}

void time_beside(const Setting& setting, const Job& job, const Job& neighbour, Result& result) {
    const auto amount = job.updates > 0 && neighbour.updates > 0 ? &Job::updates : &Job::bytes;
    const Contest contest = sample_in_turns([&] { return time_briefly(setting, job); },
                                            [&] { return time_briefly(setting, neighbour); });
    result.device = contest.first;
    result.share_of_neighbour = job.*amount / neighbour.*amount / contest.ratio.median;
}

Timing time_by_host(const Setting& setting, const Job& job, Clock clock) {
    return sample(clock == Clock::whole_job ? job_rule : device_rule, [&] {
        clock == Clock::whole_job ? job.reset() : prepare_run(setting, job);
        return host_milliseconds([&] {
            job.run();
            setting.context.finish();
        });
    });
}

void measure_end_to_end(const Job& job, Result& result) {
    result.end_to_end =
        sample(stream_rule, [&] { return host_milliseconds(job.end_to_end); }).median;
    if (job.verify_end_to_end) {
        job.verify_end_to_end();
    }
    result.host_bytes_in = job.host_bytes_in;
    result.host_bytes_out = job.host_bytes_out;
}

void measure_baselines(const Job& job, Result& result) {
    const StopRule& rule = result.clock == Clock::whole_job ? job_rule : baseline_rule;
    for (const Baseline& baseline : job.baselines) {
        try {
            result.baselines[baseline.name] = sample(rule, baseline.prepare()).median;
        } catch (const std::exception& error) {
            result.notes.push_back(concat(baseline.name, " did not run: ", error.what()));
        }
    }
}

/// `take_times` runs only if the output is right.
Result checked_result(const Setting& setting, const Workload& workload,
                      const std::function<void(const Job&, Result&)>& take_times) {
    Result result;
    result.name = workload.name;
    result.neighbour = workload.neighbour;
    result.clock = workload.clock;
    const bool on_cpu = setting.context.device().kind == DeviceKind::cpu;
    // A GPU's targets are for the full sizes.
    result.target = on_cpu ? workload.cpu_target : setting.quick ? Target{} : workload.gpu_target;
    try {
        const Job job = workload.make(setting);
        result.description = job.description;
        result.bytes = job.bytes;
        result.updates = job.updates;
        result.first_call = run_checked(setting, job);
        take_times(job, result);
        result.verified = true;
    } catch (const std::exception& error) {
        result.notes.emplace_back(error.what());
    }
    setting.context.trim();
    return result;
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
    return time_by(device_rule, setting, job);
}

double time_briefly(const Setting& setting, const Job& job) {
    return time_by(turn_rule, setting, job).median;
}

Result measure(const Setting& setting, const Workload& workload, bool with_baselines) {
    return checked_result(setting, workload, [&](const Job& job, Result& result) {
        result.device = workload.clock == Clock::device
                            ? time_job(setting, job)
                            : time_by_host(setting, job, workload.clock);
        if (workload.clock != Clock::whole_job) {
            measure_host_times(setting, job, result);
        }
        if (job.end_to_end) {
            measure_end_to_end(job, result);
        }
        if (with_baselines) {
            measure_baselines(job, result);
        }
    });
}

void measure_awkward(Setting setting, const Workload& neighbour,
                     std::span<const Workload> workloads,
                     const std::function<void(Result)>& report) {
    setting.jobs = 2;
    std::optional<Job> neighbour_job;
    for (const Workload& workload : workloads) {
        if (workload.neighbour != neighbour.name) {
            continue;
        }
        report(checked_result(setting, workload, [&](const Job& job, Result& result) {
            if (!neighbour_job) {
                Job made = neighbour.make(setting);
                run_checked(setting, made);
                neighbour_job = std::move(made);
            }
            time_beside(setting, job, *neighbour_job, result);
        }));
    }
}

} // namespace powertrain::bench
