#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "imaging/raster_masked.hpp"
#include "pipeline/raster/chunk_grid.hpp"
#include "pipeline/raster/sink.hpp"
#include "runtime/driver.hpp"

namespace powertrain::pipeline::raster {

struct Source {
    Reader pixels{};
    std::optional<Reader> mask{};
    /// Reading part of a row costs as much as reading all of it.
    bool decodes_whole_rows = false;
};

/// How samples are combined, in every pass of a job.
struct Arithmetic {
    DownsampleOptions halving{};
    std::optional<std::size_t> alpha{};
    bool skips_nan = false;
    /// Each level covers the extent of the first, as readers take it of a TIFF's overviews.
    bool stretches = false;
};

/// One read of a source. Its level 0 is the source, turned if there is a `turn`. Each chunk gives
/// whole blocks of the targets at every level.
struct Pass {
    const Source& source;
    const imaging::TransformPlan* turn = nullptr;
    Arithmetic arithmetic{};
    /// Of each level that it makes.
    std::span<const Size> sizes{};
    bool stores_base = true;
    /// Over level 0.
    ChunkGrid grid{};

    [[nodiscard]] std::size_t halvings() const { return sizes.size() - 1; }
    [[nodiscard]] imaging::Halving halving_to(std::size_t level) const {
        return {sizes[level - 1], sizes[level], arithmetic.stretches};
    }

    /// The most that a chunk reads.
    [[nodiscard]] Shape source_chunk() const;
    /// What the pass holds on the host and the device together.
    [[nodiscard]] std::size_t bytes(const Context& context) const;

    /// Sets `grid`, and shortens `sizes` to what a chunk of it can give. If nothing fits the
    /// budget, the chunks are as small as they can be.
    void plan(const Context& context, const Sink& sink, const runtime::MemoryBudget& budget);

    /// The targets' levels count from this pass's.
    void run(const Context& context, std::span<const Target> targets,
             const Progress& progress) const;
};

} // namespace powertrain::pipeline::raster
