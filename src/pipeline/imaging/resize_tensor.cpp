#include <algorithm>

#include <powertrain/io/npy.hpp>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_stream.hpp"
#include "pipeline/imaging/box_table.hpp"
#include "pipeline/imaging/resize_jobs.hpp"
#include "pipeline/imaging/resize_output.hpp"
#include "pipeline/imaging/source_batch.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// Makes the place for a tensor.
using TensorMaker = FunctionRef<NewArray(const ArrayLayout& layout)>;

/// `frames` has the source of each of the input's pictures.
ResizeReport make_tensor(const Context& context, std::span<const PictureSource* const> frames,
                         const ResizeInput& input, const ResizeFileOptions& job, TensorMaker make) {
    const ResizeOutput output = tensor_output(input);
    ResizeReport report;
    std::vector<Size> sizes;
    for (const PictureSource* const frame : frames) {
        report.inputs.push_back(frame->path);
        sizes.push_back(frame->size);
    }
    std::vector<FrameBox> boxes;
    if (job.boxes.empty()) {
        report.shape = resize_batch_shape(input.pictures, output.options);
        report.placements = resize_placements(sizes, output.options);
    } else {
        boxes = read_box_table(job.boxes, report.inputs, job.encoding);
        report.shape = resize_boxes_shape(input.pictures, boxes, output.options);
    }

    const NewArray tensor = make({output.dtype, report.shape});
    const Writer out = writer_for(output, tensor.writer);
    const imaging::ResizeLimits limits{job.memory, job.progress};
    if (job.boxes.empty()) {
        imaging::stream_resize_batch(context, input.pictures, out, output.options, limits);
    } else {
        imaging::stream_resize_boxes(context, input.pictures, boxes, out, output.options, limits);
    }
    for (const std::string& note : input.notes) {
        context.warn(note);
    }
    tensor.commit();
    return report;
}

ResizeReport tensor_of_files(const Context& context, std::span<const std::filesystem::path> inputs,
                             const ResizeFileOptions& job, TensorMaker make) {
    imaging::check_resize_options(job.resize);
    require(job.boxes.empty() || !job.skip_bad,
            "resize: skipping a frame would change what the boxes' frame numbers mean");
    require(job.warps.empty(), "resize: warps take one picture, and give a file");
    SourceBatch batch(context, inputs, job);
    return batch.run([&](std::span<const PictureSource> sources) {
        ResizeInput input = prepare_input(sources, job);
        std::vector<const PictureSource*> frames;
        for (std::size_t index = 0; index < sources.size(); ++index) {
            input.pictures[index] = batch.watched(index, input.pictures[index]);
            frames.push_back(&sources[index]);
        }
        return make_tensor(context, frames, input, job, make);
    });
}

std::vector<Warp> read_warps(const std::filesystem::path& path) {
    const HostArray numbers = read_npy(path, DType::f64);
    const std::size_t rank = numbers.rank();
    const std::size_t rows = rank == 2 || rank == 3 ? numbers.extent(rank - 2) : 0;
    if ((rows != 2 && rows != 3) || numbers.extent(rank - 1) != 3) {
        throw FileError(path.string(),
                        concat("expected maps of (N, 2, 3) or (N, 3, 3), got ", numbers.shape()));
    }
    std::vector<Warp> maps(numbers.size() / (rows * 3), {0, 0, 0, 0, 0, 0, 0, 0, 1});
    for (std::size_t index = 0; index < maps.size(); ++index) {
        std::copy_n(&numbers.values<double>()[index * rows * 3], rows * 3, maps[index].begin());
    }
    return maps;
}

} // namespace

ResizeReport resize_to_tensor(const Context& context, std::span<const std::filesystem::path> inputs,
                              const std::filesystem::path& output, const ResizeFileOptions& job) {
    return tensor_of_files(context, inputs, job,
                           [&](const ArrayLayout& layout) { return create_array(output, layout); });
}

ResizeReport resize_boxes_of(const Context& context, const PictureSource& frames,
                             const std::filesystem::path& output, const ResizeFileOptions& job) {
    ResizeInput input = prepare_input({&frames, 1}, job);
    if (frames.is_batch) {
        const Reader all = input.pictures.front();
        Shape one;
        std::for_each(all.shape().begin() + 1, all.shape().end(),
                      [&](std::size_t extent) { one.push_back(extent); });
        input.pictures.clear();
        for (std::size_t frame = 0; frame < all.extent(0); ++frame) {
            input.pictures.push_back(all.slice(0, frame, frame + 1).reshape(one));
        }
    }
    return make_tensor(context, std::vector(input.pictures.size(), &frames), input, job,
                       [&](const ArrayLayout& layout) { return create_array(output, layout); });
}

ResizeReport resize_warps_of(const Context& context, const PictureSource& frame,
                             const std::filesystem::path& output, const ResizeFileOptions& job) {
    const std::vector<Warp> maps = read_warps(job.warps);
    const ResizeInput input = prepare_input({&frame, 1}, job);
    const Shape shape = warp_batch_shape(input.pictures[0].shape(), maps.size(), input.options);
    const NewArray tensor = create_array(output, {input.options.dtype, shape});
    warp_batch_into(context, input.pictures[0], maps, tensor.writer, input.options, job.border);
    tensor.commit();
    return {shape, {frame.path}};
}

PictureBatch load_pictures(const Context& context, std::span<const std::filesystem::path> inputs,
                           const ResizeFileOptions& options) {
    PictureBatch batch;
    const auto on_device = [&](const ArrayLayout& layout) {
        batch.tensor = {};
        batch.tensor = context.empty(layout.dtype(), layout.shape());
        return NewArray{.writer = batch.tensor, .commit = [] {}};
    };
    batch.placements = tensor_of_files(context, inputs, options, on_device).placements;
    return batch;
}

} // namespace powertrain::io
