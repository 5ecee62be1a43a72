#include <algorithm>
#include <memory>
#include <numbers>

#include "cuda/raster.hpp"
#include "imaging/raster_batch.hpp"
#include "peers/raster_peers.hpp"
#include "reference/compare.hpp"
#include "reference/downsample.hpp"
#include "reference/random.hpp"
#include "reference/transform.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

/// A square image of about the reference workload's bytes.
struct RasterCase {
    DType dtype = DType::u8;
    std::size_t channels = 1;
    /// Taken off the side.
    std::size_t trim = 0;
    /// Only the reference workloads are what the originals and the peers can do.
    bool has_baselines = false;

    [[nodiscard]] HostArray make(const Setting& setting, std::size_t side) const {
        const std::size_t pixel_bytes = channels * size_of(dtype);
        const std::size_t bytes = setting.fit(side * side, 3, 2);
        while (side * side * pixel_bytes > bytes) {
            side /= 2;
        }
        const std::size_t trimmed = side - trim;
        return reference::random_array(
            dtype, channels > 1 ? Shape{trimmed, trimmed, channels} : Shape{trimmed, trimmed}, 7);
    }
};

/// An image and the outputs that are made from it.
struct RasterData {
    Context context;
    HostArray image;
    Array source = context.upload(image);
    std::vector<Array> outputs{};

    [[nodiscard]] Size size() const { return {image.extent(1), image.extent(0)}; }
    [[nodiscard]] const std::uint8_t* bytes() const { return image.values<std::uint8_t>().data(); }
};

Job raster_job(const std::shared_ptr<RasterData>& data, const std::string& what,
               const std::function<void()>& run) {
    const std::size_t channels = imaging::nhwc_shape(data->image.shape())[3];
    Job job{.description =
                concat(data->size().width, 'x', data->size().height, ' ',
                       channels > 1 ? concat(channels, " x ") : "", data->image.dtype(), what),
            .run = run,
            .bytes = static_cast<double>(data->image.bytes())};
    std::vector<HostArray> results;
    for (const Array& out : data->outputs) {
        job.bytes += static_cast<double>(out.bytes());
        results.emplace_back(out.dtype(), out.shape());
    }
    job.reset = [data] {
        for (const Array& out : data->outputs) {
            fill(data->context, out, 77);
        }
    };
    job.end_to_end = [data, run, results] {
        data->source.upload(data->image);
        run();
        for (std::size_t index = 0; index < results.size(); ++index) {
            data->outputs[index].download_into(results[index]);
        }
    };
    return job;
}

/// Calls `check(first, end)` for five bands of up to `height` rows, from the top to the bottom.
void for_bands(std::size_t rows, std::size_t height,
               const std::function<void(std::size_t, std::size_t)>& check) {
    constexpr std::size_t bands = 5;
    parallel_for(bands, [&](std::size_t band) {
        const std::size_t first = (rows - 1) * band / (bands - 1) / height * height;
        check(first, std::min(rows, first + height));
    });
}

double reference_milliseconds(std::size_t rows,
                              const std::function<void(std::size_t, std::size_t)>& work) {
    constexpr std::size_t height = 128;
    return host_milliseconds([&] {
        parallel_for((rows + height - 1) / height, [&](std::size_t band) {
            work(band * height, std::min(rows, (band + 1) * height));
        });
    });
}

void add_pyramid_baselines(Job& job, const Setting& setting,
                           const std::shared_ptr<RasterData>& data) {
    const std::size_t halvings = data->outputs.size();
    if constexpr (features::cuda) {
        for (const bool fair : {false, true}) {
            if (setting.cuda) {
                job.baselines.push_back({fair ? "original-fair" : "original", [=] {
                                             return cuda::original_pyramid(
                                                        data->bytes(), data->size(), halvings, fair)
                                                 .run;
                                         }});
            }
        }
    }
    if constexpr (features::npp) {
        if (setting.cuda) {
            job.baselines.push_back({"npp", [=] { return npp_pyramid(data->image, halvings); }});
        }
    }
    if constexpr (features::opencv) {
        job.baselines.push_back(
            {"opencv", [=] { return opencv_pyramid(data->image, halvings, nullptr); }});
        job.baselines.push_back(
            {"opencv-opencl",
             [=] { return opencv_pyramid(data->image, halvings, &data->context.device()); }});
    }
    auto scalar = [=] {
        return reference_milliseconds(data->size().height, [&](std::size_t first, std::size_t end) {
            HostArray level = reference::downsample(data->image.slice(0, first, end));
            for (std::size_t done = 1; done < halvings; ++done) {
                level = reference::downsample(level);
            }
        });
    };
    job.baselines.push_back({"reference", [=] { return scalar; }});
}

Job pyramid_job(const Setting& setting, const RasterCase& input, const DownsampleOptions& options) {
    const auto data = std::make_shared<RasterData>(
        RasterData{setting.context, input.make(setting, setting.quick ? 8192 : 32768)});
    const std::vector<Shape> shapes = pyramid_shapes(data->image.shape());
    for (std::size_t level = 1; level < shapes.size(); ++level) {
        data->outputs.push_back(data->context.empty(input.dtype, shapes[level]));
    }
    Job job = raster_job(data, " down to 512", [=] {
        pyramid_into(data->context, data->source, data->outputs, options);
    });
    job.verify = [=] {
        for_bands(shapes[0][0], std::size_t{1} << data->outputs.size(), [&](auto first, auto end) {
            HostArray want = HostArray::copy_of(data->image.slice(0, first, end));
            for (const Array& level : data->outputs) {
                want = reference::downsample(want, options);
                first /= 2;
                reference::require_match("pyramid",
                                         level.slice(0, first, first + want.extent(0)).download(),
                                         want, {.relative = is_floating(input.dtype) ? 1e-6 : 0});
            }
        });
    };
    if (input.has_baselines) {
        add_pyramid_baselines(job, setting, data);
    }
    return job;
}

void add_transform_baselines(Job& job, const Setting& setting,
                             const std::shared_ptr<RasterData>& data,
                             const TransformOptions& options) {
    if constexpr (features::cuda) {
        if (setting.cuda) {
            job.baselines.push_back({"original", [=] {
                                         return cuda::original_transform(
                                                    data->bytes(), data->size(), options.angle,
                                                    transform_placement(data->size(), options))
                                             .run;
                                     }});
        }
    }
    if (options.interpolation == Sampling::scatter) {
        return;
    }
    if constexpr (features::npp) {
        if (setting.cuda) {
            job.baselines.push_back(
                {"npp", [=] { return npp_transform(data->image, options.angle); }});
        }
    }
    if constexpr (features::opencv) {
        job.baselines.push_back(
            {"opencv", [=] { return opencv_transform(data->image, options.angle, nullptr); }});
        job.baselines.push_back({"opencv-opencl", [=] {
                                     return opencv_transform(data->image, options.angle,
                                                             &data->context.device());
                                 }});
    }
    auto scalar = [=] {
        return reference_milliseconds(data->outputs[0].extent(0), [&](auto first, auto end) {
            reference::transform_rows(data->image, options, first, end - first);
        });
    };
    job.baselines.push_back({"reference", [=] { return scalar; }});
}

Job transform_job(const Setting& setting, const RasterCase& input,
                  const TransformOptions& options) {
    const auto data = std::make_shared<RasterData>(
        RasterData{setting.context, input.make(setting, setting.quick ? 4096 : 16384)});
    const Array out =
        data->context.empty(input.dtype, transform_shape(data->image.shape(), options));
    data->outputs = {out};
    Job job = raster_job(data, concat(" by ", fixed(options.angle, 2), " rad"),
                         [=] { transform_into(data->context, data->source, out, options); });
    job.verify = [=] {
        for_bands(out.extent(0), 16, [&](std::size_t first, std::size_t end) {
            reference::require_transformed(
                out.slice(0, first, end).download(),
                reference::transform_rows(data->image, options, first, end - first), options);
        });
    };
    if (input.has_baselines) {
        add_transform_baselines(job, setting, data, options);
    }
    return job;
}

Workload pyramid_case(const std::string& name, RasterCase input, DownsampleOptions options = {}) {
    return {.name = name,
            .make = [=](const Setting& setting) { return pyramid_job(setting, input, options); },
            .neighbour = input.has_baselines ? "" : "pyramid"};
}

Workload transform_case(const std::string& name, RasterCase input,
                        TransformOptions options = {.angle = 0.34}) {
    return {.name = name,
            .make = [=](const Setting& setting) { return transform_job(setting, input, options); },
            .neighbour = input.has_baselines ? "" : "transform"};
}

Workload with_targets(Workload workload, Target gpu, Target cpu) {
    workload.gpu_target = std::move(gpu);
    workload.cpu_target = std::move(cpu);
    return workload;
}

} // namespace

std::vector<Workload> raster_workloads() {
    using enum Target::Unit;
    const RasterCase grey{.has_baselines = true};
    const Target opencv{times_baseline, 1, "opencv"};
    std::vector<Workload> workloads{
        with_targets(pyramid_case("pyramid", grey), {share_of_copy, 0.95}, opencv),
        with_targets(transform_case("transform", grey), {share_of_copy, 0.45}, opencv),
        with_targets(transform_case("transform-scatter", grey,
                                    {.angle = 0.34, .interpolation = Sampling::scatter}),
                     {times_baseline, 1, "original"}, {}),
        pyramid_case("pyramid-nodata", {}, {.nodata = 0}),
        pyramid_case("pyramid-odd-nodata", {.trim = 11}, {.nodata = 0}),
        pyramid_case("pyramid-mode", {}, {.reduction = Reduction::mode}),
        transform_case("transform-nodata", {}, {.angle = 0.34, .nodata = 0}),
        transform_case("transform-nodata-fill", {}, {.angle = 0.34, .fill = 255, .nodata = 0}),
        transform_case("transform-nearest", {},
                       {.angle = 0.34, .interpolation = Sampling::nearest}),
        transform_case("transform-slight", {}, {.angle = 0.01}),
        transform_case("transform-eighth", {}, {.angle = std::numbers::pi / 4}),
        transform_case("transform-quarter", {}, {.angle = std::numbers::pi / 2}),
        transform_case("transform-back", {}, {.angle = -2.5}),
    };
    for (const int degrees : {15, 30, 65, 120, 157}) {
        workloads.push_back(transform_case(concat("transform-", degrees, "-degrees"), {},
                                           {.angle = degrees * std::numbers::pi / 180}));
    }
    for (const auto& [name, input] : std::initializer_list<std::pair<std::string, RasterCase>>{
             {"odd", {.trim = 11}},
             {"rgb", {.channels = 3}},
             {"rgb-odd", {.channels = 3, .trim = 11}},
             {"rgba", {.channels = 4}},
             {"two-channels", {.channels = 2}},
             {"u16", {.dtype = DType::u16}},
             {"u16-odd", {.dtype = DType::u16, .trim = 11}},
             {"f32-odd", {.dtype = DType::f32, .trim = 11}},
             {"f32", {.dtype = DType::f32}}}) {
        workloads.push_back(pyramid_case("pyramid-" + name, input));
        workloads.push_back(transform_case("transform-" + name, input));
    }
    for (const auto& [name, input] : std::initializer_list<std::pair<std::string, RasterCase>>{
             {"rgb-nodata", {.channels = 3}},
             {"i16-nodata", {.dtype = DType::i16}},
             {"f32-nodata", {.dtype = DType::f32}}}) {
        workloads.push_back(pyramid_case("pyramid-" + name, input, {.nodata = 0}));
        workloads.push_back(
            transform_case("transform-" + name, input, {.angle = 0.34, .nodata = 0}));
    }
    return workloads;
}

} // namespace powertrain::bench
