#include <vector>

#include "imaging/raster_batch.hpp"
#include "pipeline/raster/pass.hpp"

namespace powertrain::pipeline::raster {
namespace {

/// The buffers of a pass, sized for its largest chunk, and its three stages.
class PassRunner {
public:
    PassRunner(const Context& context, const Pass& pass, const Sink& sink)
        : context_(context), pass_(pass), sink_(sink), first_stored_(pass.stores_base ? 0 : 1),
          planar_(pass.grid.whole[3] > imaging::max_kernel_channels) {
        const DType dtype = pass.source.dtype;
        for (std::size_t slot = 0; slot < std::min(runtime::pipeline_slots, pass.grid.count());
             ++slot) {
            inputs_.push_back(context.pinned(dtype, {pass.source_chunk().size()}));
            outputs_.push_back(context.pinned(dtype, {pass.chunk_samples(first_stored_)}));
        }
        levels_ = context.empty(dtype, {pass.chunk_samples(0)});
        if (pass.turn != nullptr) {
            unturned_ = context.empty(dtype, {pass.source_chunk().size()});
        }
    }

    void read(std::size_t chunk, std::size_t slot) const {
        const auto [origin, extent] = source_block(chunk);
        if (extent.size() > 0) {
            pass_.source.read(origin, as_block(inputs_[slot], 0, extent));
        }
    }

    void compute(std::size_t chunk, std::size_t slot) const {
        const Shape extent = pass_.grid.extent(chunk);
        std::vector<Array> levels;
        std::size_t end = 0;
        for (std::size_t level = 0; level <= pass_.halvings; ++level) {
            levels.push_back(as_images(levels_, end, halved(extent, level)));
            end += levels.back().size();
        }
        if (pass_.turn != nullptr) {
            const Shape needed = source_block(chunk).extent;
            Array source;
            if (needed.size() > 0) {
                source = as_images(unturned_, 0, needed);
                source.upload(as_images<MutableHostView>(inputs_[slot], 0, needed));
            }
            imaging::transform_part(context_, *pass_.turn, source,
                                    pass_.turn->source_of(window(chunk)), levels[0], window(chunk));
        } else {
            levels[0].upload(as_images<MutableHostView>(inputs_[slot], 0, extent));
        }
        pyramid_into(context_, levels[0], std::span(levels).subspan(1), pass_.halving);
        const std::size_t begin = first_stored_ * extent.size();
        levels_.slice(0, begin, end).download_into(outputs_[slot].slice(0, 0, end - begin));
    }

    void write(std::size_t chunk, std::size_t slot) const {
        std::size_t begin = 0;
        for (std::size_t level = first_stored_; level <= pass_.halvings; ++level) {
            const Shape extent = halved(pass_.grid.extent(chunk), level);
            sink_.write(pass_.base_level + level, halved(pass_.grid.origin(chunk), level),
                        as_block(outputs_[slot], begin, extent));
            begin += extent.size();
        }
    }

private:
    struct Block {
        Shape origin;
        Shape extent;
    };

    [[nodiscard]] imaging::Window window(std::size_t chunk) const {
        const Shape origin = pass_.grid.origin(chunk);
        const Shape extent = pass_.grid.extent(chunk);
        return {origin[2], origin[1], {extent[2], extent[1]}};
    }

    [[nodiscard]] Block source_block(std::size_t chunk) const {
        const Block block{pass_.grid.origin(chunk), pass_.grid.extent(chunk)};
        if (pass_.turn == nullptr) {
            return block;
        }
        const imaging::Window needed = pass_.turn->source_of(window(chunk));
        return {imaging::with_size(block.origin, {needed.left, needed.top}),
                imaging::with_size(block.extent, needed.size)};
    }

    /// Part of a flat buffer as the kernels take it.
    template <class View>
    [[nodiscard]] View as_images(const View& flat, std::size_t begin, const Shape& extent) const {
        return flat.slice(0, begin, begin + extent.size())
            .reshape(planar_ ? Shape{extent[0] * extent[3], extent[1], extent[2], 1} : extent);
    }

    /// The same as sources and sinks take it.
    [[nodiscard]] MutableHostView as_block(const MutableHostView& flat, std::size_t begin,
                                           const Shape& extent) const {
        const MutableHostView images = as_images(flat, begin, extent);
        return planar_ ? images.reshape({extent[0], extent[3], extent[1], extent[2]})
                             .swap_axes(1, 2)
                             .swap_axes(2, 3)
                       : images;
    }

    const Context& context_;
    const Pass& pass_;
    const Sink& sink_;
    std::size_t first_stored_;
    /// Each channel is an image of its own, which spares the kernels a transposition.
    bool planar_;
    std::vector<HostArray> inputs_;
    std::vector<HostArray> outputs_;
    /// The base and the levels below it, one after the other.
    Array levels_;
    Array unturned_;
};

} // namespace

void Pass::run(const Context& context, const Sink& sink, const Progress& progress) const {
    const PassRunner runner(context, *this, sink);
    runtime::run_chunks(grid.count(),
                        {.read = [&](auto chunk, auto slot) { runner.read(chunk, slot); },
                         .compute = [&](auto chunk, auto slot) { runner.compute(chunk, slot); },
                         .write = [&](auto chunk, auto slot) { runner.write(chunk, slot); }},
                        progress);
}

} // namespace powertrain::pipeline::raster
