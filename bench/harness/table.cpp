#include "harness/table.hpp"

#include <cstdio>

#include "support/text.hpp"

namespace powertrain::bench {

std::string format_time(double milliseconds) {
    return fixed(milliseconds, milliseconds < 1      ? 3
                               : milliseconds < 10   ? 2
                               : milliseconds < 1000 ? 1
                                                     : 0);
}

std::string describe_ceilings(const Report& report) {
    return concat("copy ", fixed(report.copy_gbps, 1), " GB/s, pinned upload ",
                  fixed(report.upload_gbps, 1), " GB/s, memcpy ", fixed(report.memcpy_gbps, 1),
                  " GB/s, launch ", fixed(report.launch_us, 1), " us, empty kernel ",
                  fixed(report.empty_kernel_us, 1), " us, ", report.quick ? "quick" : "full",
                  " sizes");
}

std::string describe_baselines(const Result& result) {
    std::vector<std::string> baselines;
    for (const auto& [name, milliseconds] : result.baselines) {
        baselines.push_back(concat(name, ' ', format_time(milliseconds), " ms (",
                                   fixed(milliseconds / result.device.median, 2), "x)"));
    }
    return join(baselines, ", ");
}

std::string describe_kernels(const Result& result) {
    std::vector<std::string> kernels;
    kernels.reserve(result.kernels.size());
    for (const auto& [name, milliseconds] : result.kernels) {
        kernels.push_back(concat(name, ' ', format_time(milliseconds)));
    }
    return join(kernels, ", ");
}

std::string describe_verdict(const std::optional<Verdict>& verdict) {
    return verdict ? concat(verdict->ratio >= 1 ? "met: " : "MISSED: ", verdict->reached, " (",
                            verdict->wanted, ')')
                   : "";
}

void print_heading(const Report& report) {
    std::printf("%s (%s, driver %s)\n%s\n\n%-28s %9s %6s %7s %6s %7s  %s\n", report.device.c_str(),
                report.platform.c_str(), report.driver.c_str(), describe_ceilings(report).c_str(),
                "workload", "ms", "spread", "GB/s", "copy", "G upd/s", "target");
}

void print_result(const Report& report, const Result& result) {
    if (result.verified) {
        const std::string target = describe_verdict(judge(report, result));
        const std::string updates =
            result.updates > 0 ? fixed(giga_rate(result.updates, result), 1) : "-";
        std::printf("%-28s %9s %5.1f%% %7.1f %5.0f%% %7s  %s\n", result.name.c_str(),
                    format_time(result.device.median).c_str(), 100 * result.device.spread,
                    giga_rate(result.bytes, result), 100 * share_of_copy(report, result),
                    updates.c_str(), target.c_str());
    } else {
        std::printf("%-28s FAILED\n", result.name.c_str());
    }
    if (result.verified && result.clock == Clock::whole_job) {
        std::printf("    %s\n", result.description.c_str());
    } else if (result.verified && result.neighbour.empty()) {
        const std::string overhead = result.overhead_us > 0
                                         ? concat(fixed(result.overhead_us, 1), " us of overhead")
                                         : "waits for the device";
        std::printf("    %s\n    first call %s ms, warm %s ms; %zu enqueued in %.1f us, %s\n",
                    result.description.c_str(), format_time(result.first_call).c_str(),
                    format_time(result.warm_call).c_str(), result.commands, result.enqueue_us,
                    overhead.c_str());
    }
    if (result.verified && result.kernels.size() > 1) {
        std::printf("    ms by kernel: %s\n", describe_kernels(result).c_str());
    }
    if (result.verified && result.end_to_end > 0) {
        std::printf("    host to host %s ms  %s\n", format_time(result.end_to_end).c_str(),
                    describe_verdict(judge_end_to_end(report, result)).c_str());
    }
    if (!result.baselines.empty()) {
        std::printf("    %s\n", describe_baselines(result).c_str());
    }
    for (const std::string& note : result.notes) {
        std::printf("    %s\n", note.c_str());
    }
    std::fflush(stdout);
}

} // namespace powertrain::bench
