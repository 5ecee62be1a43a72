#include "reference/cases/wlcss.hpp"

#include <algorithm>

#include "cuda/wlcss.hpp"
#include "support/features.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

using SharedScoreInput = std::shared_ptr<const reference::ScoreInput>;

/// The scalar reference on all cores, on as much of the work as takes it a fraction of a second.
/// Its time grows in step with the sets and the samples, and is scaled up.
Baseline scalar_scoring(const SharedScoreInput& input) {
    return {"reference", [input]() -> std::function<double()> {
                reference::ScoreInput part = *input;
                part.streams = wlcss::IntegerSeries(input->streams.channels());
                for (std::size_t index = 0; index < input->streams.size(); ++index) {
                    const std::size_t kept =
                        std::min<std::size_t>(input->streams.length(index), 200'000);
                    part.streams.add(input->streams[index].first(kept * part.streams.channels()));
                }
                const double affordable =
                    1e8 / part.cells() * static_cast<double>(part.sets.size());
                part.sets.resize(std::clamp<std::size_t>(static_cast<std::size_t>(affordable), 1,
                                                         part.sets.size()));
                return [part, scale = input->cells() / part.cells()] {
                    return scale * host_milliseconds([&] { static_cast<void>(part.expected()); });
                };
            }};
}

std::vector<Baseline> scoring_baselines(const Setting& setting, const Trial& trial) {
    const auto input = std::any_cast<SharedScoreInput>(trial.input);
    std::vector<Baseline> baselines{scalar_scoring(input)};
    if constexpr (features::cuda) {
        using Column = cuda::WlcssOriginal::Column;
        for (const Column column : {Column::heap, Column::thread_local_array}) {
            const auto prepare = [=]() -> std::function<double()> {
                return [kernel = std::make_shared<cuda::WlcssOriginal>(
                            cuda::flatten(input->templates), cuda::flatten(input->streams),
                            cuda::flatten_sets(input->sets), column, input->trace)] {
                    return kernel->run();
                };
            };
            // The original cannot share one stream among threads, so it is no measure for that.
            if (setting.cuda && input->streams.size() > 1) {
                baselines.push_back(
                    {column == Column::heap ? "original" : "original-fair", prepare});
            }
        }
    }
    return baselines;
}

} // namespace

std::vector<Workload> wlcss_workloads() {
    using enum Target::Unit;
    return workloads_of(
        reference::wlcss_cases(),
        {{"wlcss-train", {giga_updates, 4000}, {times_baseline, 8, "reference"}, scoring_baselines},
         {"wlcss-grid", {giga_updates, 7500}, {times_baseline, 25, "reference"}, scoring_baselines},
         {"wlcss-small", {giga_updates, 2500}, {}, scoring_baselines},
         {"wlcss-ragged", {giga_updates, 2000}, {}, scoring_baselines},
         {"wlcss-stream", {giga_updates, 1000}, {}, scoring_baselines}});
}

} // namespace powertrain::bench
