#include "reference/cases/isochrone.hpp"

#include "cuda/isochrone.hpp"
#include "support/features.hpp"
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

} // namespace

std::vector<Workload> isochrone_workloads() {
    using enum Target::Unit;
    return workloads_of(reference::isochrone_cases(), {{"isochrone-whole",
                                                        {milliseconds, 5},
                                                        {times_baseline, 4, "reference"},
                                                        smoothing_baselines,
                                                        Clock::host}});
}

} // namespace powertrain::bench
