#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/sampling.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {

/// Times are in milliseconds unless named otherwise, and are 0 where none was taken.
struct Result {
    std::string name;
    std::string description;
    bool verified = false;
    /// Why it is not verified, or which baselines could not run.
    std::vector<std::string> notes;
    Clock clock = Clock::device;
    /// By that clock.
    Timing device;
    /// By the host's clock: with program builds; warm, with the wait; and with transfers.
    double first_call = 0;
    double warm_call = 0;
    double end_to_end = 0;
    double host_bytes_in = 0;
    double host_bytes_out = 0;
    /// Until a warm call returns, and how many launches and transfers it enqueued.
    double enqueue_us = 0;
    std::size_t commands = 0;
    /// Each kernel's part of one such call, by the device's clock.
    std::map<std::string, double> kernels;
    /// What a call in a loop of calls takes on the host, less the driver's own launches; 0 if
    /// it waits for the device.
    double overhead_us = 0;
    double bytes = 0;
    double updates = 0;
    std::map<std::string, double> baselines;
    Target target;
    /// For an awkward case: the reference workload, and the share of its speed that this keeps.
    std::string neighbour;
    double share_of_neighbour = 0;
};

struct SelftestOutcome {
    std::size_t passed = 0;
    std::vector<std::string> failures{};
};

/// One device's run.
struct Report {
    std::string device;
    std::string platform;
    std::string driver;
    std::string version;
    bool quick = false;
    double copy_gbps = 0;
    double upload_gbps = 0;
    /// Bytes that all of the host's threads copy together.
    double memcpy_gbps = 0;
    bool shares_host_memory = false;
    /// An empty kernel: the host's time to enqueue it, and its own by the device's clock.
    double launch_us = 0;
    double empty_kernel_us = 0;
    std::vector<Result> results;
    /// With `--share`: the self-test, and the tuning values in use.
    std::optional<SelftestOutcome> selftest;
    std::map<std::string, std::size_t> tuning;

    [[nodiscard]] const Result* find(const std::string& name) const;
};

/// Billions a second: of bytes, or of updates.
double giga_rate(double amount, const Result& result);

double share_of_copy(const Report& report, const Result& result);

/// Of all reports, each once, in the order in which they first come.
std::vector<std::string> workload_names(const std::vector<Report>& reports);

struct Rival {
    std::string name;
    /// Its time over ours.
    double ratio;
};

/// The fastest, leaving out our own scalar reference, which nobody would choose instead.
std::optional<Rival> strongest_baseline(const Result& result);

/// A result held against its target, or against 70% of its neighbour's speed.
struct Verdict {
    /// "93% of copy"
    std::string reached;
    std::string wanted;
    /// Reached over wanted: 1 or more meets the target.
    double ratio;
};

/// The time from host to host against its floor: the longest of the device's time, the host's
/// copies and the bus's. Where memory is shared, only the first counts.
std::optional<Verdict> judge_end_to_end(const Report& report, const Result& result);

/// Nothing if there is no target, or what it refers to was not measured.
std::optional<Verdict> judge(const Report& report, const Result& result);

} // namespace powertrain::bench
