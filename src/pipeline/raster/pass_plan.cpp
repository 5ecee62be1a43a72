#include <algorithm>
#include <bit>

#include "imaging/raster_batch.hpp"
#include "pipeline/raster/pass.hpp"

namespace powertrain::pipeline::raster {
namespace {

enum Axis : std::size_t { images, rows, columns, channels };

constexpr std::size_t smallest_chunk_side = 64;

/// Halves `extent` to a power of two, unless that would be below `least`.
bool shrink(std::size_t& extent, std::size_t least) {
    if (extent <= least) {
        return false;
    }
    extent = std::bit_ceil(extent) / 2;
    return true;
}

/// With the pixels around it that its stretched levels reach.
Shape padded_chunk(const Pass& pass) {
    Shape chunk = pass.grid.chunk;
    for (const Axis axis : {rows, columns}) {
        const std::size_t reach = pass.arithmetic.stretches ? std::size_t{1} << pass.halvings() : 0;
        chunk[axis] = std::min(chunk[axis] + reach, pass.grid.whole[axis]);
    }
    return chunk;
}

std::size_t bytes_with_mask(const Source& source, const Shape& shape) {
    return shape.size() * size_of(source.pixels.dtype()) +
           (source.mask ? shape.size() / shape[channels] : 0);
}

class ChunkPlanner {
public:
    ChunkPlanner(const Context& context, Pass& pass, const Sink& sink,
                 const runtime::MemoryBudget& budget)
        : context_(context), pass_(pass), budget_(budget),
          cuts_channels_(pass.grid.whole[channels] > imaging::max_kernel_channels &&
                         !sink.whole_pixels && !pass.source.mask && !pass.arithmetic.alpha) {}

    [[nodiscard]] bool fits() const {
        const std::size_t largest =
            std::max(pass_.source_chunk().size(), padded_chunk(pass_).size());
        return pass_.bytes(context_) <= budget_.total &&
               largest * size_of(pass_.source.pixels.dtype()) <= budget_.largest;
    }

    /// Shrinks the chunk until it fits and, where that costs nothing, has the preferred size.
    void shrink_chunk(std::size_t least_side) const {
        Shape& chunk = pass_.grid.chunk = pass_.grid.whole;
        const std::size_t preferred =
            runtime::preferred_piece_bytes(pass_.source.pixels.bytes()) / 2;
        // A turned square needs the smallest box of the source.
        const bool keeps_rows = pass_.source.decodes_whole_rows && pass_.turn == nullptr;
        const std::size_t aspect = pass_.turn != nullptr ? 1 : 8;
        while (!fits() || bytes_with_mask(pass_.source, chunk) > preferred) {
            const bool must = !fits();
            const bool rows_first = keeps_rows || chunk[rows] * aspect >= chunk[columns];
            if (!shrink(chunk[images], 1) && !(rows_first && shrink(chunk[rows], least_side)) &&
                !((must || !keeps_rows) && shrink(chunk[columns], least_side)) &&
                !shrink(chunk[rows], least_side) &&
                !(must && cuts_channels_ && shrink(chunk[channels], 1))) {
                return;
            }
        }
    }

private:
    const Context& context_;
    Pass& pass_;
    const runtime::MemoryBudget& budget_;
    bool cuts_channels_;
};

} // namespace

Shape Pass::source_chunk() const {
    const Shape chunk = padded_chunk(*this);
    return turn != nullptr
               ? imaging::with_size(chunk, turn->largest_source_of({chunk[columns], chunk[rows]}))
               : chunk;
}

std::size_t Pass::bytes(const Context& context) const {
    const std::size_t base = bytes_with_mask(source, padded_chunk(*this));
    const std::size_t read = bytes_with_mask(source, source_chunk());
    const std::size_t below = halvings() > 0 ? base / 3 : 0;
    // The plain kernels take many channels as planes, into which they are copied.
    const std::size_t planes =
        grid.chunk[channels] > imaging::max_kernel_channels ? read + base : 0;
    const std::size_t padded = arithmetic.stretches ? below + (turn != nullptr ? base : 0) : 0;
    return runtime::held_copies(context) * (read + (stores_base ? base : 0) + below) + planes +
           padded;
}

void Pass::plan(const Context& context, const Sink& sink, const runtime::MemoryBudget& budget) {
    grid.whole = imaging::with_size(source.pixels.shape(), sizes.front());
    const ChunkPlanner planner(context, *this, sink, budget);
    // Each halving doubles the least chunk's sides, and quarters what the next pass has to read.
    const std::span<const Size> wanted = sizes;
    for (std::size_t count = std::min<std::size_t>(halvings(), sink.alignment > 1 ? 2 : 6);;
         --count) {
        sizes = wanted.first(count + 1);
        const std::size_t least_side = sink.alignment << count;
        planner.shrink_chunk(count == 0 && source.decodes_whole_rows
                                 ? least_side
                                 : std::max(least_side, smallest_chunk_side));
        if (planner.fits() || count <= 1 || least_side <= smallest_chunk_side) {
            break;
        }
    }
    if (grid.along(rows) == 1 && grid.along(columns) == 1) {
        sizes = wanted;
    }
}

} // namespace powertrain::pipeline::raster
