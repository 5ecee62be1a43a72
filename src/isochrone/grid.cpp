#include "isochrone/grid.hpp"

#include <algorithm>

#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

using IdAndCell = std::pair<std::int64_t, std::uint32_t>;

std::vector<IdAndCell> sorted_ids(const IdBand& band) {
    const HostArray ids = band.ids.download();
    std::vector<IdAndCell> sorted;
    sorted.reserve(band.count);
    for (std::uint32_t cell = 0; const std::int64_t id : ids.values<std::int64_t>()) {
        if (id != no_id) {
            sorted.emplace_back(id, cell);
        }
        ++cell;
    }
    std::sort(sorted.begin(), sorted.end());
    return sorted;
}

PivotList list_by_sorting(const GridState& grid) {
    PivotList list;
    for (const auto& [id, cell] : sorted_ids(grid.pivot_ids)) {
        if (!list.pivots.empty() && list.pivots.back() == id) {
            refuse("isochrone: the pivot id ", id, " is used twice: at ",
                   name_cell(list.cells.back(), grid.width), " and at ",
                   name_cell(cell, grid.width));
        }
        list.pivots.push_back(static_cast<std::uint32_t>(id));
        list.cells.push_back(cell);
    }
    return list;
}

PivotList list_from_table(const GridState& grid) {
    const HostArray table = grid.pivot_index.by_pivot.download();
    const std::span<const std::uint32_t> words = table.values<std::uint32_t>();
    const PlaceCode code(grid.width);
    PivotList list;
    list.pivots.reserve(grid.pivot_ids.count);
    list.cells.reserve(grid.pivot_ids.count);
    for (std::size_t at = 0; at < words.size(); at += 2) {
        if (words[at] != no_pivot) {
            list.pivots.push_back(words[at]);
            list.cells.push_back(code.cell(words[at + 1]));
        }
    }
    return list;
}

Array owners_of(const Context& context, const GridState& grid) {
    const PivotList& list = grid.listed();
    const PlaceCode code(grid.width);
    std::vector<std::uint32_t> owners;
    for (std::size_t rank = 0; rank < list.pivots.size(); ++rank) {
        owners.insert(owners.end(), {list.pivots[rank], code.place(list.cells[rank])});
    }
    return context.upload(owners, {list.pivots.size(), 2});
}

} // namespace

Grid::Grid(const Context& context, const HostView& cell_ids, const HostView& pivot_ids,
           std::optional<double> nodata)
    : Grid(from_readers(context, cell_ids, pivot_ids, nodata)) {}

Grid Grid::from_readers(const Context& context, const Reader& cell_ids, const Reader& pivot_ids,
                        std::optional<double> nodata) {
    require(cell_ids.rank() == 2 && cell_ids.shape() == pivot_ids.shape(),
            "isochrone: the cell ids and the pivot ids must both be (H, W), not ", cell_ids.shape(),
            " and ", pivot_ids.shape());
    require_not_empty("isochrone: the raster", cell_ids);
    require(cell_ids.size() <= max_cells, "isochrone: the raster has ", cell_ids.size(),
            " cells; the limit is ", max_cells);
    auto grid = std::make_shared<GridState>();
    grid->height = cell_ids.extent(0);
    grid->width = cell_ids.extent(1);
    grid->cell_ids = survey_ids(context, cell_ids, nodata, "cell id");
    grid->pivot_ids = survey_ids(context, pivot_ids, nodata, "pivot id");
    const IdBand& pivots = grid->pivot_ids;
    if (pivots.least < 0) {
        refuse("isochrone: the pivot id ", pivots.name_id(pivots.least), " is negative");
    }
    if (pivots.most >= no_pivot) {
        refuse("isochrone: the pivot id ", pivots.name_id(pivots.most),
               " is past the limit of 2^32 - 2");
    }
    grid->index = index_cell_ids(context, grid->cell_ids);
    grid->pivot_index = index_pivots(context, pivots);
    if (grid->pivot_index.repeated) {
        list_by_sorting(*grid); // It says which.
    }
    grid->owners = grid->pivot_index.by_pivot.size() > 0 ? grid->pivot_index.by_pivot
                                                         : owners_of(context, *grid);
    grid->scattered = grid->index.hashed || grid->cell_ids.scattered || pivots.scattered;
    return Grid(std::move(grid));
}

std::size_t Grid::height() const noexcept {
    return state_->height;
}

std::size_t Grid::width() const noexcept {
    return state_->width;
}

std::span<const std::uint32_t> Grid::pivots() const {
    return state_->listed().pivots;
}

std::span<const std::uint32_t> Grid::pivot_cells() const {
    return state_->listed().cells;
}

const PivotList& GridState::listed() const {
    std::call_once(fetched_, [this] {
        list_ = pivot_index.by_pivot.size() > 0 ? list_from_table(*this) : list_by_sorting(*this);
    });
    return list_;
}

std::size_t GridState::rank_of(std::size_t pivot) const {
    const std::vector<std::uint32_t>& pivots = listed().pivots;
    return std::lower_bound(pivots.begin(), pivots.end(), pivot) - pivots.begin();
}

std::optional<std::size_t> GridState::find_pivot(std::size_t pivot) const {
    const std::vector<std::uint32_t>& pivots = listed().pivots;
    // Pivots are often numbered from 0 without gaps.
    const std::size_t rank =
        pivot < pivots.size() && pivots[pivot] == pivot ? pivot : rank_of(pivot);
    return rank < pivots.size() && pivots[rank] == pivot ? std::optional(rank) : std::nullopt;
}

std::string GridState::name_pivot(std::size_t rank) const {
    return concat("pivot ", listed().pivots[rank], " at ", name_cell(listed().cells[rank], width));
}

void GridState::require_rows(std::size_t rows, std::string_view what) const {
    if (pivot_ids.count > 0 && static_cast<std::size_t>(pivot_ids.most) >= rows) {
        refuse("isochrone: ", name_pivot(rank_of(rows)), " has no row among the ", rows, " of ",
               what);
    }
}

std::size_t GridState::first_owner_from(std::size_t pivot) const {
    if (pivot_index.by_pivot.size() == 0) {
        return rank_of(pivot);
    }
    const auto least = static_cast<std::size_t>(pivot_ids.least);
    return std::clamp(pivot, least, least + owners.extent(0)) - least;
}

// FNV-1a over words. Stored masks depend on it, so a change needs a new format version.
std::uint64_t GridState::fingerprint() const {
    std::array<std::vector<IdAndCell>, 2> bands;
    parallel_for(2,
                 [&](std::size_t at) { bands[at] = sorted_ids(at == 0 ? cell_ids : pivot_ids); });
    std::uint64_t hash = 0xcbf29ce484222325U;
    const auto mix = [&](std::uint64_t word) { hash = (hash ^ word) * 0x100000001b3U; };
    for (const std::vector<IdAndCell>& band : bands) {
        mix(band.size());
        for (const auto& [id, cell] : band) {
            mix(static_cast<std::uint64_t>(id));
            mix(cell);
        }
    }
    return hash;
}

} // namespace powertrain::isochrone
