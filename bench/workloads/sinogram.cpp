#include "reference/cases/sinogram.hpp"

#include <memory>

#include <powertrain/sinogram.hpp>

#include "cuda/sinogram.hpp"
#include "peers/boost/sinogram.hpp"
#include "support/features.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

using cuda::SinoStep;
using reference::SinogramInput;

std::vector<Baseline> scalar_sino_baseline(const Setting& setting, const Trial& trial) {
    const auto work = std::any_cast<SinogramInput>(trial.input).run_reference;
    if (!setting.quick) {
        return {};
    }
    return {{"reference", [=] { return [=] { return host_milliseconds(work); }; }}};
}

Baseline sino_original(SinoStep step, const SinogramInput& input, bool fair) {
    const auto prepare = [=]() -> std::function<double()> {
        if constexpr (features::cuda) {
            const bool from_radios = step == SinoStep::transpose || step == SinoStep::stitch;
            const HostArray& stack = input.stack;
            const auto original = std::make_shared<cuda::SinoOriginal>(
                cuda::SinoProblem{step, stack.extent(from_radios ? 1 : 0),
                                  stack.extent(from_radios ? 0 : 1), stack.extent(2),
                                  stack.values<float>().data(), input.axis,
                                  static_cast<const float*>(input.operands.data())},
                fair);
            return [original] { return original->run(); };
        }
        return {};
    };
    return {fair ? "original-fair" : "original", prepare};
}

auto nabu_baselines(SinoStep step) {
    return [=](const Setting& setting, const Trial& trial) {
        const auto input = std::any_cast<SinogramInput>(trial.input);
        std::vector<Baseline> baselines = scalar_sino_baseline(setting, trial);
        if (setting.cuda) {
            baselines.push_back(sino_original(step, input, false));
        }
        // The original of chebyshev is one launch already.
        if (setting.cuda && step != SinoStep::chebyshev) {
            baselines.push_back(sino_original(step, input, true));
        }
        if constexpr (features::boost) {
            const auto prepare = [=, context = setting.context] {
                auto timed = boost_divide(context, context.upload(input.stack),
                                          context.upload(input.operands));
                timed(); // Builds its kernel.
                return timed;
            };
            if (step == SinoStep::divide) {
                baselines.push_back({"boost", prepare});
            }
        }
        return baselines;
    };
}

/// On a GPU, `sino-fbp` is the same size and shows it.
std::vector<Baseline> back_projection_baseline(const Setting& setting, const Trial& trial) {
    const auto input = std::any_cast<SinogramInput>(trial.input);
    const auto prepare = [=, context = setting.context] {
        const auto run = [=, in = context.upload(input.stack)] {
            sino::fbp_into(context, in, input.out, {input.axis});
            context.finish();
        };
        run();
        return [=] { return host_milliseconds(run); };
    };
    return setting.quick ? std::vector<Baseline>{{"fbp", prepare}} : std::vector<Baseline>{};
}

} // namespace

std::vector<Workload> sinogram_workloads() {
    using enum Target::Unit;
    const Target on_gpu{share_of_copy, 0.85};
    const Target on_cpu{share_of_copy, 0.7};
    return workloads_of(
        reference::sinogram_cases(),
        {{"sino-build", {share_of_copy, 0.92}, on_cpu, nabu_baselines(SinoStep::transpose)},
         {"sino-halftomo", on_gpu, on_cpu, nabu_baselines(SinoStep::stitch)},
         {"sino-chebyshev", on_gpu, on_cpu, nabu_baselines(SinoStep::chebyshev)},
         {"sino-divide", on_gpu, on_cpu, nabu_baselines(SinoStep::divide)},
         {"sino-weight", on_gpu, on_cpu, nabu_baselines(SinoStep::weight)},
         {"sino-correct", on_gpu},
         {"sino-stripes", {milliseconds, 2.4}, {}, scalar_sino_baseline},
         {"sino-fbp", {milliseconds, 85}, {}, scalar_sino_baseline},
         {"sino-fourier", {milliseconds, 30}, {times_baseline, 5, "fbp"}, back_projection_baseline},
         {"sino-fourier-4k", {milliseconds, 35}}});
}

} // namespace powertrain::bench
