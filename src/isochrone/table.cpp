#include "isochrone/table.hpp"

#include <algorithm>

#include "isochrone/grid.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace powertrain::isochrone {

void require_table_rows(const Grid& grid, bool f32_index) {
    const GridState& state = GridState::of(grid);
    state.require_rows(grid.height() * grid.width(), "the table, which has one for each cell");
    if (f32_index && !state.listed().pivots.empty() &&
        state.listed().pivots.back() > largest_f32_id) {
        refuse("isochrone: ", state.name_pivot(state.listed().pivots.size() - 1),
               " is past 2^24, so a float32 table cannot hold its index");
    }
}

void fill_table(const Grid& grid, const HostView& smoothed, std::size_t first_row,
                const MutableHostView& out) {
    const GridState& state = GridState::of(grid);
    const PivotList& list = state.listed();
    const auto* results = static_cast<const float*>(smoothed.data());
    const std::span<float> table = out.values<float>();
    const auto bands = static_cast<std::ptrdiff_t>(smoothed.extent(0));
    const PlaceCode code(state.width);
    std::fill(table.begin(), table.end(), 0.0F);
    const std::size_t end = state.rank_of(first_row + out.extent(0));
    for (std::size_t rank = state.rank_of(first_row); rank < end; ++rank) {
        float* row = &table[(list.pivots[rank] - first_row) * (bands + 1)];
        row[0] = static_cast<float>(list.pivots[rank]);
        const float* cell = results + code.row(list.cells[rank]) * smoothed.stride(1) +
                            code.column(list.cells[rank]) * smoothed.stride(2);
        for (std::ptrdiff_t band = 0; band < bands; ++band) {
            row[band + 1] = cell[band * smoothed.stride(0)];
        }
    }
}

HostArray to_table(const Grid& grid, const HostView& smoothed) {
    require_layout("isochrone: the results", smoothed, DType::f32,
                   {smoothed.rank() == 3 ? smoothed.extent(0) : 1, grid.height(), grid.width()});
    require_table_rows(grid, true);
    constexpr std::size_t block_rows = 16384;
    const std::size_t rows = grid.height() * grid.width();
    HostArray table(DType::f32, {rows, smoothed.extent(0) + 1});
    parallel_for(ceil_div(rows, block_rows), [&](std::size_t block) {
        const std::size_t first = block * block_rows;
        fill_table(grid, smoothed, first,
                   table.slice(0, first, std::min(first + block_rows, rows)));
    });
    return table;
}

} // namespace powertrain::isochrone
