#include "pipeline/isochrone/results.hpp"

#include <algorithm>
#include <limits>

#include "isochrone/grid.hpp"

namespace powertrain::isochrone {

TileResults::TileResults(const Context& context, const Tile& tile, const SmoothOptions& options)
    : context_(context), grid_(tile.grid), options_(options), bands_(context.upload(tile.bands)),
      results_(DType::f32, {grid_.height(), grid_.width(), tile.bands.extent(0)}) {
    const std::span<float> values = results_.values<float>();
    std::fill(values.begin(), values.end(), std::numeric_limits<float>::quiet_NaN());
}

bool TileResults::smooth_early(const Array& masks, std::size_t pivot) {
    constexpr std::size_t portions = 16;
    const std::size_t end = GridState::of(grid_).rank_of(pivot);
    if (end <= considered_ + grid_.pivots().size() / portions) {
        return false;
    }
    considered_ = end;
    const Box box = bound(end);
    const std::size_t area = (box.bottom - box.top) * (box.right - box.left);
    if (area > 2 * (end - done_)) {
        return false;
    }
    smooth_box(masks, 0, box, end);
    done_ = end;
    return true;
}

void TileResults::smooth_strip(const Array& masks, std::size_t first_row) {
    Box box = bound(grid_.pivots().size());
    box.top = std::max(box.top, first_row);
    box.bottom = std::min(box.bottom, first_row + masks.extent(0));
    if (box.top < box.bottom) {
        smooth_box(masks, first_row, box, grid_.pivots().size());
    }
}

TileResults::Box TileResults::bound(std::size_t end) const {
    const PlaceCode code(grid_.width());
    Box box{grid_.height(), grid_.width(), 0, 0};
    for (const std::uint32_t cell : grid_.pivot_cells().subspan(done_, end - done_)) {
        const std::size_t y = code.row(cell);
        const std::size_t x = code.column(cell);
        box = {std::min(box.top, y), std::min(box.left, x), std::max(box.bottom, y + 1),
               std::max(box.right, x + 1)};
    }
    return box;
}

void TileResults::smooth_box(const Array& masks, std::size_t first_row, const Box& box,
                             std::size_t end) {
    SmoothOptions options = options_;
    options.first_row = box.top;
    options.first_column = box.left;
    const Array rows = masks.slice(0, box.top - first_row, box.bottom - first_row);
    const HostArray means =
        smooth(context_, bands_, rows.slice(1, box.left, box.right), options).download();

    // Only these pivots' cells are copied: the writer may be reading others in the box.
    const PlaceCode code(grid_.width());
    const std::size_t bands = means.extent(0);
    const std::size_t area = means.size() / bands;
    const std::span<const float> from = means.values<float>();
    const std::span<float> to = results_.values<float>();
    for (const std::uint32_t cell : grid_.pivot_cells().subspan(done_, end - done_)) {
        if (code.row(cell) < box.top || code.row(cell) >= box.bottom) {
            continue;
        }
        const std::size_t at =
            (code.row(cell) - box.top) * means.extent(2) + code.column(cell) - box.left;
        for (std::size_t band = 0; band < bands; ++band) {
            to[cell * bands + band] = from[band * area + at];
        }
    }
}

} // namespace powertrain::isochrone
