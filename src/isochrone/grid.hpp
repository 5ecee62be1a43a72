#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <powertrain/isochrone.hpp>

#include "isochrone/id_index.hpp"

namespace powertrain::isochrone {

/// The pivots in rising order, and the index y * W + x of each one's cell.
struct PivotList {
    std::vector<std::uint32_t> pivots;
    std::vector<std::uint32_t> cells;
};

struct GridState {
    static const GridState& of(const Grid& grid) { return *grid.state_; }

    /// Fetched from the device on first use, since masks from lists do not need it.
    [[nodiscard]] const PivotList& listed() const;
    /// How many pivots are below `pivot`: its position in the list, if it is there.
    [[nodiscard]] std::size_t rank_of(std::size_t pivot) const;
    [[nodiscard]] std::optional<std::size_t> find_pivot(std::size_t pivot) const;
    /// "pivot 7 at row 3, column 14", for a position in the list.
    [[nodiscard]] std::string name_pivot(std::size_t rank) const;
    /// Throws, naming the first pivot that has no row among `rows` of `what`.
    void require_rows(std::size_t rows, std::string_view what) const;
    /// The row of `owners` from which the pivots are at least `pivot`.
    [[nodiscard]] std::size_t first_owner_from(std::size_t pivot) const;
    /// A hash of both id bands' meaning, whatever their type and nodata. Stored masks hold it.
    [[nodiscard]] std::uint64_t fingerprint() const;

    std::size_t height = 0;
    std::size_t width = 0;
    IdBand cell_ids;
    IdBand pivot_ids;
    IdIndex index;
    PivotIndex pivot_index;
    /// u32 (n, 2): pivots in rising order and their places, perhaps with rows of all ones between.
    Array owners;
    /// Neighbouring cells' ids lie far apart in the index, or their lists do. Whole lists are then
    /// best gone through by cell, not by pivot.
    bool scattered = false;

private:
    mutable std::once_flag fetched_;
    mutable PivotList list_;
};

} // namespace powertrain::isochrone
