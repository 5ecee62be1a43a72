#include "workloads/workload.hpp"

#include <algorithm>
#include <limits>
#include <memory>

#include <powertrain/resize.hpp>

#include "cuda/resize.hpp"
#include "peers/resize_peers.hpp"
#include "reference/random.hpp"
#include "reference/resize.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

struct ResizeCase {
    Size source;
    ResizeOptions options;
    std::size_t channels = 3;
    DType dtype = DType::u8;
    std::size_t count = 64;
};

/// A case's pictures and result on the device.
struct ResizeData {
    ResizeData(const Setting& setting, const ResizeCase& wanted)
        : context(setting.context), options(wanted.options) {
        Shape shape{1, wanted.source.height, wanted.source.width, wanted.channels};
        const std::size_t in_bytes = shape.size() * size_of(wanted.dtype);
        const std::size_t out_bytes = resize_shape(shape, options).size() * size_of(options.dtype);
        shape[0] =
            setting.fit(setting.quick ? std::max<std::size_t>(wanted.count / 8, 1) : wanted.count,
                        in_bytes + out_bytes, std::max(in_bytes, out_bytes));
        frames = reference::random_array(wanted.dtype, shape, 1);
        input = context.upload(frames);
        out = context.empty(options.dtype, resize_shape(shape, options));
    }

    void poison() const {
        fill(context, out, is_floating(out.dtype()) ? std::numeric_limits<double>::quiet_NaN() : 0);
    }

    /// Checks whole pictures spread over the batch.
    void verify(const std::function<HostView(std::size_t)>& picture) const {
        const std::size_t count = out.extent(0);
        const std::size_t checks = std::min({count, host_threads() + 1, std::size_t{8}});
        parallel_for(checks, [&](std::size_t check) {
            const std::size_t index = check * (count - 1) / std::max<std::size_t>(checks - 1, 1);
            reference::require_match(concat("picture ", index), out.select(0, index).download(),
                                     reference::resize(picture(index), options),
                                     reference::resize_tolerance(frames.dtype(), options));
        });
    }

    Context context;
    ResizeOptions options;
    HostArray frames;
    Array input;
    Array out;
};

/// The source rows that hold a tap, and no others, must be read.
double source_bytes_needed(const HostView& picture, const ResizeOptions& options) {
    const std::size_t height = picture.extent(0);
    if (options.antialias || options.interpolation == Interpolation::area) {
        return static_cast<double>(picture.bytes());
    }
    const std::size_t rows = resize_placement({picture.extent(1), height}, options).inner.height;
    const std::size_t taps = options.interpolation == Interpolation::nearest ? 1 : 2;
    const std::size_t row_bytes = picture.bytes() / height;
    return static_cast<double>(std::min(taps * rows, height) * row_bytes);
}

Job resize_job(const std::shared_ptr<ResizeData>& data) {
    const HostArray& frames = data->frames;
    const Size size = data->options.size;
    return {{.description = concat(frames.extent(0), " x ", frames.extent(2), 'x', frames.extent(1),
                                   'x', frames.extent(3), ' ', frames.dtype(), " to ", size.width,
                                   'x', size.height, ' ', data->out.dtype(),
                                   data->options.layout == Layout::chw ? " CHW" : " HWC"),
             .run = [data] { resize_into(data->context, data->input, data->out, data->options); },
             .reset = [data] { data->poison(); },
             .verify =
                 [data] {
                     data->verify([&](std::size_t index) { return data->frames.select(0, index); });
                 },
             .bytes = static_cast<double>(frames.extent(0)) *
                          source_bytes_needed(frames.select(0, 0), data->options) +
                      static_cast<double>(data->out.bytes())}};
}

void add_cuda_baselines(Job& job, [[maybe_unused]] const std::shared_ptr<ResizeData>& data) {
    if constexpr (features::cuda) {
        const auto original = [data] {
            const HostArray& frames = data->frames;
            return std::make_shared<cuda::OriginalResize>(
                frames.values<std::uint8_t>().data(), frames.extent(0),
                Size{frames.extent(2), frames.extent(1)}, data->options.size);
        };
        if (!data->options.letterbox) {
            job.baselines.push_back(
                {"original", [original] { return [on = original()] { return on->run(); }; }});
            job.baselines.push_back({"original-fair", [original] {
                                         return
                                             [on = original()] { return on->run_as_one_launch(); };
                                     }});
        }
    }
    if constexpr (features::npp) {
        job.baselines.push_back(
            {"npp", [data] { return npp_resize(data->frames, data->options); }});
    }
}

Job compared_resize_job(const Setting& setting, const ResizeCase& wanted) {
    const auto data = std::make_shared<ResizeData>(setting, wanted);
    Job job = resize_job(data);
    job.end_to_end = [data, result = HostArray(data->out.dtype(), data->out.shape())] {
        data->input.upload(data->frames);
        resize_into(data->context, data->input, data->out, data->options);
        data->out.download_into(result);
    };
    if (setting.cuda) {
        add_cuda_baselines(job, data);
    }
    if constexpr (features::opencv) {
        job.baselines.push_back(
            {"opencv", [data] { return opencv_resize(data->frames, data->options); }});
        job.baselines.push_back(
            {"opencv-opencl",
             [data] { return opencv_opencl_resize(data->context, data->frames, data->options); }});
    }
    auto scalar = [data] {
        return host_milliseconds([&] {
            parallel_for(data->frames.extent(0), [&](std::size_t index) {
                reference::resize(data->frames.select(0, index), data->options);
            });
        });
    };
    job.baselines.push_back({"reference", [scalar] { return scalar; }});
    return job;
}

/// Pinned frames in, the tensor left on the device. What must move is the upload.
Job resize_from_host_job(const Setting& setting, const ResizeCase& wanted) {
    const auto data = std::make_shared<ResizeData>(setting, wanted);
    const HostArray pinned = data->context.pinned(data->frames.dtype(), data->frames.shape());
    copy_into(data->frames, pinned);
    data->frames = pinned;
    Job job = resize_job(data);
    job.description += ", from pinned memory";
    job.run = [data, launch = job.run] {
        data->input.upload(data->frames);
        launch();
    };
    job.reset = [data] {
        fill(data->context, data->input, 0);
        data->poison();
    };
    job.bytes = static_cast<double>(pinned.bytes());
    return job;
}

/// Every picture is a crop of its own size, half of them upright.
Job mixed_resize_job(const Setting& setting, const ResizeCase& wanted) {
    const auto data = std::make_shared<ResizeData>(setting, wanted);
    Job job = resize_job(data);
    job.description = concat(data->frames.extent(0), " pictures of mixed sizes up to ",
                             wanted.source.width, " a side, letterboxed");
    job.bytes = static_cast<double>(data->out.bytes());
    reference::Random random(2);
    std::vector<HostView> crops;
    for (std::size_t index = 0; index < data->frames.extent(0); ++index) {
        const std::size_t longer = random.between(wanted.source.width / 2, wanted.source.width);
        const std::size_t shorter = random.between(longer / 2, longer);
        crops.push_back(data->frames.select(0, index)
                            .slice(index % 2, 0, longer)
                            .slice(1 - index % 2, 0, shorter));
        job.bytes += source_bytes_needed(crops.back(), data->options);
    }
    data->input = {};
    job.run = [data, pictures = upload_pictures(data->context, crops)] {
        resize_batch_into(data->context, pictures, data->out, data->options);
    };
    job.verify = [data, crops] { data->verify([&](std::size_t index) { return crops[index]; }); };
    return job;
}

const ResizeCase stretch_case{{1920, 1080}, {.size = {640, 672}}};
const ResizeCase yolo_case{{1440, 1080}, yolo_preset({640, 640})};

using ResizeChange = std::function<void(ResizeCase&)>;

void add_resize_sweep(std::vector<Workload>& workloads) {
    const auto add = [&](const std::string& neighbour, const std::string& name,
                         const ResizeChange& change) {
        ResizeCase wanted = neighbour == "resize-yolo" ? yolo_case : stretch_case;
        change(wanted);
        workloads.push_back({.name = neighbour + '-' + name,
                             .make =
                                 [wanted](const Setting& setting) {
                                     return resize_job(
                                         std::make_shared<ResizeData>(setting, wanted));
                                 },
                             .neighbour = neighbour});
    };
    for (const std::string near : {"resize-stretch", "resize-yolo"}) {
        add(near, "odd", [](ResizeCase& c) { c.source.width -= 3, c.options.size.width += 1; });
        add(near, "grey", [](ResizeCase& c) { c.channels = 1; });
        add(near, "rgba", [](ResizeCase& c) { c.channels = 4; });
        add(near, "one", [](ResizeCase& c) { c.count = 1; });
        add(near, "enlarge", [](ResizeCase& c) { c.source = {500, 375}; });
    }
    add("resize-stretch", "u16", [](ResizeCase& c) { c.dtype = DType::u16, c.count = 32; });
    add("resize-stretch", "f32", [](ResizeCase& c) { c.dtype = DType::f32, c.count = 16; });
    add("resize-stretch", "to-u8", [](ResizeCase& c) { c.options.dtype = DType::u8; });
    add("resize-stretch", "nearest",
        [](ResizeCase& c) { c.options.interpolation = Interpolation::nearest; });
    add("resize-yolo", "portrait", [](ResizeCase& c) { c.source = {810, 1080}; });
    add("resize-yolo", "to-f16", [](ResizeCase& c) { c.options.dtype = DType::f16; });
    add("resize-yolo", "normalised", [](ResizeCase& c) {
        c.options.swap_rb = true;
        c.options.mean = {0.485F, 0.456F, 0.406F};
        c.options.std = {0.229F, 0.224F, 0.225F};
    });
    workloads.push_back(
        {.name = "resize-yolo-mixed",
         .make =
             [](const Setting& setting) {
                 return mixed_resize_job(setting, {{1600, 1600}, yolo_case.options});
             },
         .neighbour = "resize-yolo"});
}

Workload wide_filter_workload(const std::string& name, const ResizeOptions& options,
                              const std::string& neighbour) {
    return {.name = name,
            .make =
                [options](const Setting& setting) {
                    const ResizeCase wanted{yolo_case.source, options};
                    return resize_job(std::make_shared<ResizeData>(setting, wanted));
                },
            .neighbour = neighbour};
}

} // namespace

std::vector<Workload> resize_workloads() {
    using Unit = Target::Unit;
    std::vector<Workload> workloads{
        {"resize-stretch",
         [](const Setting& setting) { return compared_resize_job(setting, stretch_case); },
         {Unit::share_of_copy, 0.9}},
        {"resize-yolo",
         [](const Setting& setting) { return compared_resize_job(setting, yolo_case); },
         {Unit::share_of_copy, 0.8},
         {Unit::times_baseline, 1, "opencv"}},
        {"resize-yolo-host",
         [](const Setting& setting) { return resize_from_host_job(setting, yolo_case); },
         {Unit::share_of_upload, 0.8}},
        wide_filter_workload("resize-antialias",
                             {.size = {224, 224}, .antialias = true, .layout = Layout::chw}, ""),
        wide_filter_workload("resize-antialias-mild", {.size = {640, 480}, .antialias = true},
                             "resize-antialias"),
        wide_filter_workload("resize-area",
                             {.size = {224, 224}, .interpolation = Interpolation::area},
                             "resize-antialias")};
    add_resize_sweep(workloads);
    return workloads;
}

} // namespace powertrain::bench
