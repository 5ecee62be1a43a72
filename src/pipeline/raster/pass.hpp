#pragma once

#include <cstddef>

#include <powertrain/raster.hpp>

#include "imaging/transform_plan.hpp"
#include "pipeline/raster/chunk_grid.hpp"
#include "pipeline/raster/sink.hpp"
#include "pipeline/raster/source.hpp"
#include "runtime/chunk_pipeline.hpp"

namespace powertrain::pipeline::raster {

/// One read of a source. Its base is the source, turned if there is a `turn`; its level K is the
/// base halved K times. Each chunk gives whole blocks of the sink at every level.
struct Pass {
    const Source& source;
    const imaging::TransformPlan* turn = nullptr;
    DownsampleOptions halving{};
    std::size_t halvings = 0;
    /// The sink's number for the base.
    std::size_t base_level = 0;
    /// Whether the sink gets the base too.
    bool stores_base = true;
    /// Over the base.
    ChunkGrid grid{};

    /// The most that a chunk reads.
    [[nodiscard]] Shape source_chunk() const;
    /// The samples of a chunk's levels, from `first_level` on.
    [[nodiscard]] std::size_t chunk_samples(std::size_t first_level) const;
    /// What the pass holds on the host and the device together.
    [[nodiscard]] std::size_t bytes() const;

    /// Sets `grid`, and lowers `halvings` to what a chunk of it can give. If nothing fits the
    /// budget, the chunks are as small as they can be.
    void plan(std::size_t sink_alignment, const runtime::MemoryBudget& budget);

    void run(const Context& context, const Sink& sink, const Progress& progress) const;
};

/// An origin or an extent, `levels` further down the pyramid.
Shape halved(Shape index, std::size_t levels);

} // namespace powertrain::pipeline::raster
