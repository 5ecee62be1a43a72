#include "isochrone/grid.hpp"

#include <algorithm>
#include <array>

#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::uint32_t no_pivot = 0xffffffffU;

void adopt_pivots(GridState& grid, std::span<const IdCell> sorted) {
    grid.pivots.reserve(sorted.size());
    grid.pivot_cells.reserve(sorted.size());
    for (const auto& [id, cell] : sorted) {
        if (id < 0 || id >= no_pivot) {
            refuse("isochrone: the pivot id ", id, " at ", name_cell(cell, grid.width),
                   id < 0 ? " is negative" : " is past the limit of 2^32 - 2");
        }
        if (!grid.pivots.empty() && grid.pivots.back() == id) {
            refuse("isochrone: the pivot id ", id, " is used twice: at ",
                   name_cell(grid.pivot_cells.back(), grid.width), " and at ",
                   name_cell(cell, grid.width));
        }
        grid.pivots.push_back(static_cast<std::uint32_t>(id));
        grid.pivot_cells.push_back(cell);
    }
}

/// Whether most ids are not next to the one before them on the raster.
bool is_scattered(std::span<const IdCell> sorted, std::size_t width) {
    std::size_t jumps = 0;
    for (std::size_t at = 1; at < sorted.size(); ++at) {
        const auto [low, high] = std::minmax(sorted[at - 1].cell, sorted[at].cell);
        jumps += high - low != 1 && high - low != width ? 1 : 0;
    }
    return jumps > sorted.size() / 2;
}

void upload_owners(const Context& context, GridState& grid, const PlaceCode& code) {
    const std::size_t cells = grid.height * grid.width;
    std::vector<std::uint32_t> pivot_of(cells, no_pivot);
    std::vector<std::uint32_t> owners;
    owners.reserve(2 * cells);
    const auto add = [&](std::uint32_t cell) {
        owners.push_back(pivot_of[cell]);
        owners.push_back(code.place(cell));
    };
    for (std::size_t rank = 0; rank < grid.pivots.size(); ++rank) {
        pivot_of[grid.pivot_cells[rank]] = grid.pivots[rank];
        add(grid.pivot_cells[rank]);
    }
    if (grid.scattered && !owners.empty()) {
        grid.owners = context.upload(owners, {grid.pivots.size(), 2});
        owners.clear();
    }
    for (std::uint32_t cell = 0; cell < cells; ++cell) {
        if (grid.scattered || pivot_of[cell] == no_pivot) {
            add(cell);
        }
    }
    grid.all_owners = context.upload(owners, {cells, 2});
    if (!grid.scattered) {
        grid.owners = grid.all_owners.slice(0, 0, grid.pivots.size());
    }
}

/// FNV-1a over words. Stored masks depend on it, so a change needs a new format version.
std::uint64_t fingerprint_of(const std::array<std::vector<IdCell>, 2>& bands) {
    std::uint64_t hash = 0xcbf29ce484222325U;
    const auto mix = [&](std::uint64_t word) { hash = (hash ^ word) * 0x100000001b3U; };
    for (const std::vector<IdCell>& band : bands) {
        mix(band.size());
        for (const auto& [id, cell] : band) {
            mix(static_cast<std::uint64_t>(id));
            mix(cell);
        }
    }
    return hash;
}

} // namespace

Grid::Grid(const Context& context, const HostView& cell_ids, const HostView& pivot_ids,
           std::optional<double> nodata) {
    require(cell_ids.rank() == 2 && cell_ids.shape() == pivot_ids.shape(),
            "isochrone: the cell ids and the pivot ids must both be (H, W), not ", cell_ids.shape(),
            " and ", pivot_ids.shape());
    require_not_empty("isochrone: the raster", cell_ids);
    require(cell_ids.size() <= max_cells, "isochrone: the raster has ", cell_ids.size(),
            " cells; the limit is ", max_cells);
    std::array<std::vector<IdCell>, 2> sorted;
    parallel_for(2, [&](std::size_t band) {
        sorted[band] = band == 0 ? sorted_ids(cell_ids, nodata, "cell id")
                                 : sorted_ids(pivot_ids, nodata, "pivot id");
    });
    const auto& [cells, pivots] = sorted;

    auto grid = std::make_shared<GridState>();
    grid->height = cell_ids.extent(0);
    grid->width = cell_ids.extent(1);
    adopt_pivots(*grid, pivots);
    const PlaceCode code(grid->width);
    grid->index = index_ids(context, cells, code);
    grid->scattered =
        grid->index.hashed || is_scattered(cells, grid->width) || is_scattered(pivots, grid->width);
    upload_owners(context, *grid, code);
    if (!cells.empty() && cells.back().id > largest_f32_id) {
        grid->id_past_f32 = cells.back();
    } else if (!cells.empty() && cells.front().id < -largest_f32_id) {
        grid->id_past_f32 = cells.front();
    }
    grid->fingerprint = fingerprint_of(sorted);
    state_ = std::move(grid);
}

std::size_t Grid::height() const noexcept {
    return state_->height;
}

std::size_t Grid::width() const noexcept {
    return state_->width;
}

std::span<const std::uint32_t> Grid::pivots() const noexcept {
    return state_->pivots;
}

std::span<const std::uint32_t> Grid::pivot_cells() const noexcept {
    return state_->pivot_cells;
}

std::size_t GridState::rank_of(std::size_t pivot) const {
    return std::lower_bound(pivots.begin(), pivots.end(), pivot) - pivots.begin();
}

std::optional<std::size_t> GridState::find_pivot(std::size_t pivot) const {
    // Pivots are often numbered from 0 without gaps.
    const std::size_t rank =
        pivot < pivots.size() && pivots[pivot] == pivot ? pivot : rank_of(pivot);
    return rank < pivots.size() && pivots[rank] == pivot ? std::optional(rank) : std::nullopt;
}

std::string GridState::name_pivot(std::size_t rank) const {
    return concat("pivot ", pivots[rank], " at ", name_cell(pivot_cells[rank], width));
}

void GridState::require_rows(std::size_t rows, std::string_view what) const {
    if (!pivots.empty() && pivots.back() >= rows) {
        refuse("isochrone: ", name_pivot(rank_of(rows)), " has no row among the ", rows, " of ",
               what);
    }
}

} // namespace powertrain::isochrone
