#include "reference/cases/raster.hpp"

#include <algorithm>

#include "cuda/raster.hpp"
#include "peers/raster_peers.hpp"
#include "reference/downsample.hpp"
#include "reference/transform.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

Baseline scalar_by_bands(std::size_t rows,
                         const std::function<void(std::size_t, std::size_t)>& work) {
    const auto run = [=] {
        constexpr std::size_t height = 128;
        parallel_for((rows + height - 1) / height, [&](std::size_t band) {
            work(band * height, std::min(rows, (band + 1) * height));
        });
    };
    return {"reference", [=] { return [=] { return host_milliseconds(run); }; }};
}

Size size_of_grey(const HostArray& image) {
    return {image.extent(1), image.extent(0)};
}

std::vector<Baseline> pyramid_baselines(const Setting& setting, const Trial& trial) {
    const auto input = std::any_cast<reference::RasterInput>(trial.input);
    const HostArray image = input.image;
    const std::size_t halvings = input.halvings;
    std::vector<Baseline> baselines;
    if constexpr (features::cuda) {
        for (const bool fair : {false, true}) {
            const auto prepare = [=] {
                return cuda::original_pyramid(image.values<std::uint8_t>().data(),
                                              size_of_grey(image), halvings, fair)
                    .run;
            };
            if (setting.cuda) {
                baselines.push_back({fair ? "original-fair" : "original", prepare});
            }
        }
    }
    if constexpr (features::npp) {
        if (setting.cuda) {
            baselines.push_back({"npp", [=] { return npp_pyramid(image, halvings); }});
        }
    }
    if constexpr (features::opencv) {
        baselines.push_back({"opencv", [=] { return opencv_pyramid(image, halvings, nullptr); }});
        baselines.push_back({"opencv-opencl", [=] {
                                 return opencv_pyramid(image, halvings, &setting.context.device());
                             }});
    }
    baselines.push_back(scalar_by_bands(image.extent(0), [=](std::size_t first, std::size_t end) {
        HostArray level = reference::downsample(image.slice(0, first, end));
        for (std::size_t done = 1; done < halvings; ++done) {
            level = reference::downsample(level);
        }
    }));
    return baselines;
}

/// The original scatters, so only our scatter is the same operation.
std::vector<Baseline> scatter_baselines(const Setting& setting, const Trial& trial) {
    if constexpr (features::cuda) {
        const auto input = std::any_cast<reference::RasterInput>(trial.input);
        const auto prepare = [=] {
            const Size size = size_of_grey(input.image);
            return cuda::original_transform(input.image.values<std::uint8_t>().data(), size,
                                            input.turn.angle, transform_placement(size, input.turn))
                .run;
        };
        if (setting.cuda) {
            return {{"original", prepare}};
        }
    }
    return {};
}

std::vector<Baseline> transform_baselines(const Setting& setting, const Trial& trial) {
    const auto input = std::any_cast<reference::RasterInput>(trial.input);
    const HostArray image = input.image;
    const TransformOptions turn = input.turn;
    std::vector<Baseline> baselines;
    if constexpr (features::npp) {
        if (setting.cuda) {
            baselines.push_back({"npp", [=] { return npp_transform(image, turn.angle); }});
        }
    }
    if constexpr (features::opencv) {
        baselines.push_back(
            {"opencv", [=] { return opencv_transform(image, turn.angle, nullptr); }});
        baselines.push_back(
            {"opencv-opencl",
             [=] { return opencv_transform(image, turn.angle, &setting.context.device()); }});
    }
    baselines.push_back(
        scalar_by_bands(transform_shape(image.shape(), turn)[0], [=](auto first, auto end) {
            reference::transform_rows(image, turn, first, end - first);
        }));
    return baselines;
}

} // namespace

std::vector<Workload> raster_workloads() {
    using enum Target::Unit;
    const Target opencv{times_baseline, 1, "opencv"};
    return workloads_of(
        reference::raster_cases(),
        {{"pyramid", {share_of_copy, 0.95}, opencv, pyramid_baselines},
         {"transform", {share_of_copy, 0.45}, opencv, transform_baselines},
         {"transform-scatter", {times_baseline, 1, "original"}, {}, scatter_baselines}});
}

} // namespace powertrain::bench
