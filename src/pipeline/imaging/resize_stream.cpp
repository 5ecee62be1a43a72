#include "pipeline/imaging/resize_stream.hpp"

#include <algorithm>
#include <array>

#include "io/npy_stream.hpp"
#include "runtime/chunk_pipeline.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace powertrain::io {
namespace {

/// Each picture and each result is held in the pipeline's slots and on the device.
constexpr std::size_t copies_held = runtime::pipeline_slots + 1;

/// Enough to keep every core decoding. Larger chunks are no faster, and overlap less.
std::size_t preferred_chunk_bytes() {
    return std::max<std::size_t>(64, 16 * host_threads()) << 20U;
}

/// The first picture of each chunk, and then the number of pictures.
std::vector<std::size_t> chunk_bounds(const Context& context, const ResizeStream& stream,
                                      const ResizeFileOptions& options) {
    const std::size_t count = stream.shape[0];
    const std::size_t out_bytes =
        checked_product(stream.shape.size() / count, size_of(options.resize.dtype));
    const runtime::MemoryBudget budget = runtime::memory_budget(context, options.memory);
    // One more share is for the decoders' own buffers.
    const std::size_t capacity =
        std::min({budget.total / (copies_held + 1), budget.largest, preferred_chunk_bytes()});
    std::vector<std::size_t> bounds{0};
    std::size_t filled = 0;
    for (std::size_t index = 0; index < count; ++index) {
        require_picture_fits(context, stream.source_bytes(index), out_bytes, options.memory);
        const std::size_t bytes = stream.source_bytes(index) + out_bytes;
        if (filled > 0 && filled + bytes > capacity) {
            bounds.push_back(index);
            filled = 0;
        }
        filled += bytes;
    }
    bounds.push_back(count);
    return bounds;
}

Progress counting_pictures(const Progress& progress, const std::vector<std::size_t>& bounds) {
    if (!progress) {
        return {};
    }
    return [&](std::size_t chunks, std::size_t) { progress(bounds[chunks], bounds.back()); };
}

using PictureSlots = std::array<std::vector<HostArray>, runtime::pipeline_slots>;

runtime::ChunkStages::Stage read_stage(const ResizeStream& stream,
                                       const std::vector<std::size_t>& bounds,
                                       PictureSlots& slots) {
    return [&](std::size_t chunk, std::size_t slot) {
        slots[slot].clear();
        slots[slot] = stream.read(bounds[chunk], bounds[chunk + 1]);
    };
}

} // namespace

void require_picture_fits(const Context& context, std::size_t source_bytes, std::size_t out_bytes,
                          std::size_t memory) {
    const std::size_t largest = context.device().max_allocation;
    if (std::max(source_bytes, out_bytes) > largest) {
        throw OutOfMemory(concat("resize: a picture of ", format_bytes(source_bytes),
                                 " and its result of ", format_bytes(out_bytes),
                                 " must each fit in one device buffer, of at most ",
                                 format_bytes(largest)));
    }
    const std::size_t needed = copies_held * (source_bytes + out_bytes);
    if (memory != 0 && needed > memory) {
        refuse("resize: a picture is held whole, which takes ", format_bytes(needed),
               " here, but the memory limit is ", format_bytes(memory));
    }
}

void stream_to_npy(const Context& context, const ResizeStream& stream,
                   const std::filesystem::path& output, const ResizeFileOptions& options) {
    const std::vector<std::size_t> bounds = chunk_bounds(context, stream, options);
    const auto pictures_in = [&](std::size_t chunk) { return bounds[chunk + 1] - bounds[chunk]; };
    const std::size_t chunks = bounds.size() - 1;
    Shape fullest = stream.shape;
    fullest[0] = 0;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
        fullest[0] = std::max(fullest[0], pictures_in(chunk));
    }

    NpyWriter writer(output, options.resize.dtype, stream.shape);
    const Array on_device = context.empty(options.resize.dtype, fullest);
    PictureSlots pictures;
    std::array<HostArray, runtime::pipeline_slots> results;
    for (std::size_t slot = 0; slot < std::min(chunks, results.size()); ++slot) {
        results[slot] = context.pinned(options.resize.dtype, fullest);
    }
    const auto compute = [&](std::size_t chunk, std::size_t slot) {
        const Array out = on_device.slice(0, 0, pictures_in(chunk));
        stream.resize(pictures[slot], out);
        out.download_into(results[slot].slice(0, 0, pictures_in(chunk)));
    };
    const auto write = [&](std::size_t chunk, std::size_t slot) {
        writer.write({bounds[chunk], 0, 0, 0}, results[slot].slice(0, 0, pictures_in(chunk)));
    };
    runtime::run_chunks(chunks, {read_stage(stream, bounds, pictures), compute, write},
                        counting_pictures(options.progress, bounds));
    writer.commit();
}

Array stream_to_device(const Context& context, const ResizeStream& stream,
                       const ResizeFileOptions& options) {
    const std::vector<std::size_t> bounds = chunk_bounds(context, stream, options);
    Array tensor = context.empty(options.resize.dtype, stream.shape);
    PictureSlots pictures;
    const auto compute = [&](std::size_t chunk, std::size_t slot) {
        stream.resize(pictures[slot], tensor.slice(0, bounds[chunk], bounds[chunk + 1]));
    };
    runtime::run_chunks(bounds.size() - 1, {read_stage(stream, bounds, pictures), compute},
                        counting_pictures(options.progress, bounds));
    return tensor;
}

} // namespace powertrain::io
