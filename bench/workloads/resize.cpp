#include "reference/cases/resize.hpp"

#include <algorithm>
#include <memory>

#include "cuda/resize.hpp"
#include "peers/resize_peers.hpp"
#include "reference/resize.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

std::vector<Baseline> resize_cuda_baselines([[maybe_unused]] const reference::ResizeInput& input) {
    std::vector<Baseline> baselines;
    if constexpr (features::cuda) {
        const auto original = [input] {
            const HostArray& frames = input.frames;
            return std::make_shared<cuda::OriginalResize>(
                frames.values<std::uint8_t>().data(), frames.extent(0),
                Size{frames.extent(2), frames.extent(1)}, input.options.size);
        };
        if (!input.options.letterbox) {
            baselines.push_back(
                {"original", [original] { return [on = original()] { return on->run(); }; }});
            baselines.push_back({"original-fair", [original] {
                                     return [on = original()] { return on->run_as_one_launch(); };
                                 }});
        }
    }
    if constexpr (features::npp) {
        baselines.push_back({"npp", [input] { return npp_resize(input.frames, input.options); }});
    }
    return baselines;
}

std::vector<Baseline> scalar_resize(const Setting& /*setting*/, const Trial& trial) {
    const auto input = std::any_cast<reference::ResizeInput>(trial.input);
    const auto run = [input] {
        parallel_for(input.frames.extent(0), [&](std::size_t index) {
            reference::resize(input.frames.select(0, index), input.options);
        });
    };
    return {{"reference", [run] { return [run] { return host_milliseconds(run); }; }}};
}

std::vector<Baseline> linear_resize_baselines(const Setting& setting, const Trial& trial) {
    const auto input = std::any_cast<reference::ResizeInput>(trial.input);
    std::vector<Baseline> baselines =
        setting.cuda ? resize_cuda_baselines(input) : std::vector<Baseline>();
    if constexpr (features::opencv) {
        baselines.push_back(
            {"opencv", [input] { return opencv_resize(input.frames, input.options); }});
        baselines.push_back({"opencv-opencl", [input, context = setting.context] {
                                 return opencv_opencl_resize(context, input.frames, input.options);
                             }});
    }
    baselines.push_back(scalar_resize(setting, trial)[0]);
    return baselines;
}

/// The same boxes again and again, timed by the wall as new ones are.
std::vector<Baseline> repeated_boxes(const Setting& setting, const Trial& /*trial*/) {
    const auto prepare = [setting] {
        const std::vector<Workload> all = workloads_of(reference::resize_cases(), {});
        const auto repeated = std::find_if(all.begin(), all.end(), [](const Workload& workload) {
            return workload.name == "resize-boxes-repeated";
        });
        const Job job = repeated->make(setting);
        job.run(); // A slow first run would be taken for the only sample.
        setting.context.finish();
        return [context = setting.context, job] {
            return host_milliseconds([&] {
                job.run();
                context.finish();
            });
        };
    };
    return {{"repeated", prepare}};
}

} // namespace

std::vector<Workload> resize_workloads() {
    using enum Target::Unit;
    const Target opencv{times_baseline, 1, "opencv"};
    const Target repeated{times_baseline, 0.8, "repeated"};
    return workloads_of(reference::resize_cases(),
                        {{"resize-stretch", {share_of_copy, 0.9}, {}, linear_resize_baselines},
                         {"resize-yolo", {share_of_copy, 0.8}, opencv, linear_resize_baselines},
                         {"resize-yolo-host", {share_of_upload, 0.8}, {}, {}, Clock::host},
                         {"resize-nv12", {share_of_copy, 0.7}},
                         {"resize-antialias", {share_of_copy, 0.7}},
                         {"resize-model", {share_of_copy, 0.55}, {}, scalar_resize},
                         {"resize-boxes", repeated, repeated, repeated_boxes, Clock::host}});
}

} // namespace powertrain::bench
