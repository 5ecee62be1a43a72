#include <algorithm>
#include <bit>

#include "imaging/raster_batch.hpp"
#include "pipeline/raster/pass.hpp"

namespace powertrain::pipeline::raster {
namespace {

enum Axis : std::size_t { images, rows, columns, channels };

/// Larger chunks gain nothing, and smaller ones let reading, computing and writing overlap.
constexpr std::size_t preferred_chunk_bytes = std::size_t{8} << 20U;
constexpr std::size_t smallest_chunk_side = 64;

/// Halves `extent` to a power of two, unless that would be below `least`.
bool shrink(std::size_t& extent, std::size_t least) {
    if (extent <= least) {
        return false;
    }
    extent = std::bit_ceil(extent) / 2;
    return true;
}

bool fits(const Pass& pass, const runtime::MemoryBudget& budget) {
    const std::size_t largest = std::max(pass.source_chunk().size(), pass.chunk_samples(0));
    return pass.bytes() <= budget.total && largest * size_of(pass.source.dtype) <= budget.largest;
}

/// Shrinks the chunk until it fits and, where that costs nothing, until it has the preferred size.
void shrink_chunk(Pass& pass, std::size_t least_side, const runtime::MemoryBudget& budget) {
    Shape& chunk = pass.grid.chunk;
    // A turned square needs the smallest box of the source.
    const bool keeps_rows = pass.source.decodes_whole_rows && pass.turn == nullptr;
    const std::size_t aspect = pass.turn != nullptr ? 1 : 8;
    while (!fits(pass, budget) ||
           chunk.size() * size_of(pass.source.dtype) > preferred_chunk_bytes) {
        const bool must = !fits(pass, budget);
        const bool rows_first = keeps_rows || chunk[rows] * aspect >= chunk[columns];
        const bool has_planes = pass.grid.whole[channels] > imaging::max_kernel_channels;
        if (!shrink(chunk[images], 1) && !(rows_first && shrink(chunk[rows], least_side)) &&
            !((must || !keeps_rows) && shrink(chunk[columns], least_side)) &&
            !shrink(chunk[rows], least_side) &&
            !(must && has_planes && shrink(chunk[channels], 1))) {
            return;
        }
    }
}

} // namespace

Shape halved(Shape index, std::size_t levels) {
    index[rows] = ceil_div(index[rows], std::size_t{1} << levels);
    index[columns] = ceil_div(index[columns], std::size_t{1} << levels);
    return index;
}

Shape Pass::source_chunk() const {
    const Size size{grid.chunk[columns], grid.chunk[rows]};
    return turn != nullptr ? imaging::with_size(grid.chunk, turn->largest_source_of(size))
                           : grid.chunk;
}

std::size_t Pass::chunk_samples(std::size_t first_level) const {
    std::size_t samples = 0;
    for (std::size_t level = first_level; level <= halvings; ++level) {
        samples += halved(grid.chunk, level).size();
    }
    return samples;
}

std::size_t Pass::bytes() const {
    const std::size_t on_host = source_chunk().size() + chunk_samples(stores_base ? 0 : 1);
    const std::size_t on_device = chunk_samples(0) + (turn != nullptr ? source_chunk().size() : 0);
    return (runtime::pipeline_slots * on_host + on_device) * size_of(source.dtype);
}

void Pass::plan(std::size_t sink_alignment, const runtime::MemoryBudget& budget) {
    const Shape input = imaging::nhwc_shape(source.shape);
    const Shape whole = turn != nullptr ? imaging::with_size(input, turn->canvas) : input;
    // Each halving doubles the least chunk's sides, and quarters what the next pass has to read.
    const std::size_t wanted = halvings;
    for (halvings = std::min<std::size_t>(wanted, sink_alignment > 1 ? 2 : 6);; --halvings) {
        grid = {whole, whole};
        const std::size_t least_side = sink_alignment << halvings;
        shrink_chunk(*this,
                     halvings == 0 && source.decodes_whole_rows
                         ? least_side
                         : std::max(least_side, smallest_chunk_side),
                     budget);
        if (fits(*this, budget) || halvings <= 1 || least_side <= smallest_chunk_side) {
            break;
        }
    }
    if (grid.along(rows) == 1 && grid.along(columns) == 1) {
        halvings = wanted;
    }
}

} // namespace powertrain::pipeline::raster
