#include "reference/cases/isochrone.hpp"

#include "cuda/isochrone.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

/// Both look ids up as they go, so only our work with the indexing compares with them.
std::vector<Baseline> smoothing_baselines(const Setting& setting, const Trial& trial) {
    const reference::IsochroneScene scene =
        std::any_cast<reference::IsochroneInput>(trial.input).scene;
    std::vector<Baseline> baselines;
    if constexpr (features::cuda) {
        auto original = [scene] {
            const HostArray raster = reference::stack_raster(scene);
            return cuda::isochrone_original(
                {raster.values<float>().data(), static_cast<int>(raster.extent(1)),
                 static_cast<int>(raster.extent(2)), scene.lists.values<int>().data(),
                 scene.lists.extent(0), static_cast<int>(scene.lists.extent(1)), 31, 7},
                nullptr);
        };
        if (setting.cuda) {
            baselines.push_back({"original", [original] { return original; }});
        }
    }
    auto scalar = [scene] {
        return host_milliseconds(
            [&] { reference::smooth_lists(scene, 31, {.missing = isochrone::Missing::zero}); });
    };
    if (setting.quick || setting.context.device().kind == DeviceKind::cpu) {
        baselines.push_back({"reference", [scalar] { return scalar; }});
    }
    return baselines;
}

/// On all cores. Both sides start with the origins and the values on their graph.
std::vector<Baseline> search_baselines(const Setting& /*setting*/, const Trial& trial) {
    const auto input = std::any_cast<std::shared_ptr<const reference::AccessInput>>(trial.input);
    const auto run = [input] {
        std::vector<float> sums(input->origins.size());
        const std::size_t tasks = 4 * host_threads();
        parallel_for(tasks, [&](std::size_t task) {
            reference::ScalarTravel::Scratch scratch;
            for (std::size_t at = sums.size() * task / tasks; at < sums.size() * (task + 1) / tasks;
                 ++at) {
                sums[at] = input->sum_from(at, scratch);
            }
        });
    };
    return {{"dijkstra", [run] { return [run] { return host_milliseconds(run); }; }}};
}

} // namespace

std::vector<Workload> isochrone_workloads() {
    using enum Target::Unit;
    return workloads_of(reference::isochrone_cases(), {{"isochrone-whole",
                                                        {milliseconds, 5},
                                                        {times_baseline, 4, "reference"},
                                                        smoothing_baselines,
                                                        Clock::host},
                                                       {"access-raster",
                                                        {milliseconds, 25},
                                                        {times_baseline, 1, "dijkstra"},
                                                        search_baselines,
                                                        Clock::host},
                                                       {"access-streets",
                                                        {milliseconds, 30},
                                                        {times_baseline, 1, "dijkstra"},
                                                        search_baselines,
                                                        Clock::host}});
}

} // namespace powertrain::bench
