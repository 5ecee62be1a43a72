#include "pipeline/sinogram/slabs.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "io/npy_stream.hpp"
#include "runtime/chunk_pipeline.hpp"
#include "support/arithmetic.hpp"
#include "support/pending_path.hpp"

namespace powertrain::io {
namespace {

/// Back-projection takes slices in groups of up to this many for the price of fewer.
constexpr std::size_t slice_group = 8;
/// Larger slabs gain nothing, and delay the overlap of reading with computing.
constexpr std::size_t ample_bytes = std::size_t{128} << 20U;
/// Where one group of slices needs more than the default budget, it may take up to this.
constexpr std::size_t group_allowance = std::size_t{4} << 30U;

std::size_t slices_per_slab(const Context& context, const ScanSource& source, const SlabJob& job,
                            std::size_t memory) {
    const std::size_t sinogram = source.sinograms_shape(1).size() * sizeof(float);
    const std::size_t slice = job.slice_shape.size() * sizeof(float);
    const std::size_t in_all = (runtime::pipeline_slots + 1) * (source.bytes_per_slice() + slice) +
                               sinogram + job.scratch_per_slice;
    const std::size_t largest = std::max({source.bytes_per_slice(), sinogram, slice});
    const runtime::MemoryBudget budget =
        runtime::memory_budget(context, memory > 0 ? memory : group_allowance);
    if (in_all > budget.total) {
        context.warn(concat(source.name(), ": one slice needs ", format_bytes(in_all),
                            ", more than the memory budget of ", format_bytes(budget.total)));
    }
    const std::size_t count =
        std::clamp<std::size_t>(std::min(budget.total / in_all, budget.largest / largest), 1,
                                std::max(slice_group, ample_bytes / in_all));
    return std::min(count < slice_group ? count : count - count % slice_group, job.slices.count);
}

/// Copies the rows of every frame to a plain file, and reads from that from now on. Otherwise each
/// slab would decode whole frames again, and the time would grow with the square of the scan.
void unpack(FrameStack& stack, const Slab& rows, const std::filesystem::path& file,
            std::size_t memory, const Progress& progress) {
    const DType dtype = device_type_of(stack);
    const std::size_t frames = stack.shape[0];
    const std::size_t step =
        std::clamp<std::size_t>(memory / (rows.count * stack.shape[2] * size_of(dtype)), 1, frames);
    const HostArray buffer(dtype, {step, rows.count, stack.shape[2]});
    NpyWriter writer(file, dtype, {frames, rows.count, stack.shape[2]});
    for (std::size_t first = 0; first < frames; first += step) {
        progress(first, frames);
        const MutableHostView block = buffer.slice(0, 0, std::min(step, frames - first));
        stack.read(first, rows.begin, block);
        writer.write({first, 0, 0}, block);
    }
    writer.commit();
    stack.read = [read = open_npy_frames(file).read, rows](std::size_t frame, std::size_t row,
                                                           const MutableHostView& out) {
        read(frame, row - rows.begin, out);
    };
}

} // namespace

std::size_t stream_slabs(const Context& context, ScanSource source, const SlabJob& job,
                         std::size_t memory, const Progress& progress) {
    const std::size_t depth = slices_per_slab(context, source, job, memory);
    const std::size_t slices = job.slices.count;
    std::vector<FrameStack*> packed = source.frame_stacks();
    std::erase_if(packed, [&](const FrameStack* stack) {
        return std::min(stack->rows_at_once, slices) <= 2 * depth;
    });
    const std::size_t lead = packed.empty() ? 0 : slices;
    const auto report = [&](std::size_t done) {
        progress ? progress(done, lead + slices) : void();
    };

    std::optional<PendingPath> workspace;
    for (std::size_t index = 0; index < packed.size(); ++index) {
        const PendingPath& place =
            workspace ? *workspace : workspace.emplace(PendingPath::Beside{job.scratch_near});
        unpack(*packed[index], job.slices, place.scratch() / concat("frames-", index, ".npy"),
               2 * depth * source.bytes_per_slice(), [&](std::size_t done, std::size_t total) {
                   report(index == 0 ? lead * done / total : lead);
               });
    }

    const std::size_t slabs = ceil_div(slices, depth);
    std::array<HostArray, runtime::pipeline_slots> inputs;
    std::array<HostArray, runtime::pipeline_slots> outputs;
    std::array<ScanSource::Frames, runtime::pipeline_slots> frames;
    for (std::size_t slot = 0; slot < std::min(slabs, runtime::pipeline_slots); ++slot) {
        inputs[slot] = context.pinned(DType::u8, {depth * source.bytes_per_slice()});
        outputs[slot] = context.pinned(DType::f32, {depth, job.slice_shape[0], job.slice_shape[1]});
    }
    const auto slab_at = [&](std::size_t index) {
        return Slab{job.slices.begin + index * depth, std::min(depth, slices - index * depth)};
    };
    const auto output_at = [&](std::size_t index, std::size_t slot) {
        return outputs[slot].slice(0, 0, slab_at(index).count);
    };
    runtime::ChunkStages stages;
    stages.read = [&](std::size_t index, std::size_t slot) {
        frames[slot] = source.read(slab_at(index), inputs[slot]);
    };
    stages.compute = [&](std::size_t index, std::size_t slot) {
        if (index > 0 && slab_at(index).count < depth) {
            context.trim(); // The last slab's arrays are smaller, and would come on top of these.
        }
        const Array out = context.empty(DType::f32, output_at(index, slot).shape());
        job.compute(source.upload(context, frames[slot]), out);
        out.download_into(output_at(index, slot));
    };
    stages.write = [&](std::size_t index, std::size_t slot) {
        job.store(slab_at(index), output_at(index, slot));
    };
    runtime::run_chunks(slabs, stages, [&](std::size_t done, std::size_t /*total*/) {
        report(lead + std::min(done * depth, slices));
    });
    return slabs;
}

void refuse_to_replace_scan(const std::filesystem::path& input,
                            const std::filesystem::path& output) {
    if (std::error_code ignored; std::filesystem::equivalent(input, output, ignored)) {
        throw FileError(output.string(), "is the scan itself, which would be lost");
    }
}

} // namespace powertrain::io
