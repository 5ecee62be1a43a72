#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "reference/cases/case.hpp"

namespace powertrain::bench {

using reference::Setting;
using reference::Trial;

/// Another implementation of the same work.
struct Baseline {
    /// "original", "original-fair", "npp", "opencv", "reference", "gdaladdo" and so on.
    std::string name;
    /// Sets up, and returns a function that does the work once and gives its milliseconds.
    /// An exception from either leaves the baseline out, with a note.
    std::function<std::function<double()>()> prepare;
};

struct Job : Trial {
    std::vector<Baseline> baselines{};
};

struct Target {
    enum class Unit {
        none,
        share_of_copy,
        share_of_upload,
        giga_updates,
        times_baseline,
        milliseconds
    };

    Unit unit = Unit::none;
    /// Shares are fractions: 0.9.
    double value = 0;
    std::string baseline{};
};

enum class Clock {
    /// From the first command's start to the last one's end.
    device,
    /// Until the device has finished, with all host work counted.
    host,
    /// The same for a job from file to file, which is run only a few times.
    whole_job,
};

struct Workload {
    std::string name;
    std::function<Job(const Setting&)> make;
    Target gpu_target{};
    Target cpu_target{};
    /// Set on the awkward cases of `--sweep`: the reference workload whose speed (updates per
    /// second if both count them, else bytes per second) this one should keep 70% of.
    std::string neighbour{};
    Clock clock = Clock::device;
};

/// What the benchmark adds to a variant of a case.
struct Yardstick {
    std::string variant;
    Target gpu_target{};
    Target cpu_target{};
    std::function<std::vector<Baseline>(const Setting&, const Trial&)> baselines{};
    Clock clock = Clock::device;
};

/// A workload for each variant that the cases time.
std::vector<Workload> workloads_of(const std::vector<reference::Case>& cases,
                                   const std::vector<Yardstick>& yardsticks);

/// Wall-clock milliseconds, for baselines that run on the host.
double host_milliseconds(const std::function<void()>& work);

std::vector<Workload> resize_workloads();
std::vector<Workload> raster_workloads();
std::vector<Workload> sinogram_workloads();
std::vector<Workload> wlcss_workloads();
std::vector<Workload> isochrone_workloads();

std::vector<Workload> picture_jobs();
std::vector<Workload> raster_jobs();
std::vector<Workload> scan_jobs();

} // namespace powertrain::bench
