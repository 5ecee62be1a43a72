#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <powertrain/isochrone.hpp>

#include "isochrone/id_index.hpp"

namespace powertrain::isochrone {

struct GridState {
    static const GridState& of(const Grid& grid) { return *grid.state_; }

    /// How many pivots are below `pivot`: its position in `pivots`, if it is there.
    [[nodiscard]] std::size_t rank_of(std::size_t pivot) const;
    [[nodiscard]] std::optional<std::size_t> find_pivot(std::size_t pivot) const;
    /// "pivot 7 at row 3, column 14", for a position in `pivots`.
    [[nodiscard]] std::string name_pivot(std::size_t rank) const;
    /// Throws, naming the first pivot that has no row among `rows` of `what`.
    void require_rows(std::size_t rows, std::string_view what) const;

    std::size_t height = 0;
    std::size_t width = 0;
    std::vector<std::uint32_t> pivots;
    std::vector<std::uint32_t> pivot_cells;
    /// u32 (n, 2): each pivot and its place, in the order of `pivots`.
    Array owners;
    /// The same for all cells, with all ones for no pivot, in the best order for going through
    /// whole lists: by pivot, or by cell if `scattered`.
    Array all_owners;
    /// Neighbouring cells' ids lie far apart in the index, or their lists do.
    bool scattered = false;
    IdIndex index;
    /// A cell whose id f32 lists could not name.
    std::optional<IdCell> id_past_f32;
    /// A hash of both id bands' meaning, whatever their type and nodata. Stored masks hold it.
    std::uint64_t fingerprint = 0;
};

} // namespace powertrain::isochrone
