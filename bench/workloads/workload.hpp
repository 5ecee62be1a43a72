#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <powertrain/context.hpp>

namespace powertrain::bench {

/// What a workload sizes itself by.
struct Setting {
    Context context;
    /// Small sizes, for a CPU.
    bool quick = false;
    /// The device is an NVIDIA card that the CUDA baselines can run on.
    bool cuda = false;
    /// How many share the device's memory.
    std::size_t jobs = 1;

    /// The largest count up to `wanted` (and at least 1) of items, such as pictures or rows, that
    /// fits when each takes `bytes_in_all` over all arrays and `bytes_in_largest` in the largest.
    [[nodiscard]] std::size_t fit(std::size_t wanted, std::size_t bytes_in_all,
                                  std::size_t bytes_in_largest) const;
};

/// Another implementation of the same work.
struct Baseline {
    /// "original", "original-fair", "npp", "opencv", "opencv-opencl", "boost" or "reference".
    std::string name;
    /// Sets up, and returns a function that does the work once and gives its milliseconds.
    /// An exception from either leaves the baseline out, with a note.
    std::function<std::function<double()>()> prepare;
};

/// A workload with its data on the device.
struct Job {
    /// The sizes in use: "64 x 1920x1080 RGB u8 to 640x672 f32".
    std::string description{};
    /// Enqueues the work.
    std::function<void()> run{};
    /// Poisons the output, or restores an input that `run` overwrites. Called before each checked
    /// run, and before each timed one too if `in_place`.
    std::function<void()> reset{};
    /// Throws unless the output of one run after `reset` agrees with the scalar reference.
    std::function<void()> verify{};
    /// The same work from host memory to host memory.
    std::function<void()> end_to_end{};
    bool in_place = false;
    /// The bytes that the work must move, and the cell or pixel updates that it makes (or 0).
    double bytes = 0;
    double updates = 0;
    std::vector<Baseline> baselines{};
};

struct Target {
    enum class Unit { none, share_of_copy, share_of_upload, giga_updates, times_baseline };

    Unit unit = Unit::none;
    /// Shares are fractions: 0.9.
    double value = 0;
    std::string baseline{};
};

struct Workload {
    std::string name;
    std::function<Job(const Setting&)> make;
    Target gpu_target{};
    Target cpu_target{};
    /// Set on the awkward cases of `--sweep`: the reference workload whose speed (updates per
    /// second if both count them, else bytes per second) this one should keep 70% of.
    std::string neighbour{};
};

/// Wall-clock milliseconds, for baselines that run on the host.
double host_milliseconds(const std::function<void()>& work);

std::vector<Workload> resize_workloads();
std::vector<Workload> raster_workloads();
std::vector<Workload> sinogram_workloads();
std::vector<Workload> wlcss_workloads();
std::vector<Workload> isochrone_workloads();

} // namespace powertrain::bench
