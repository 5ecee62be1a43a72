#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <powertrain/context.hpp>

#include "isochrone/id_band.hpp"

namespace powertrain::isochrone {

/// A place is a cell's row and column in one word, which a kernel parts without dividing.
class PlaceCode {
public:
    explicit PlaceCode(std::size_t width);

    [[nodiscard]] std::uint32_t column_bits() const noexcept { return column_bits_; }
    [[nodiscard]] std::uint32_t row(std::uint32_t cell) const noexcept { return cell / width_; }
    [[nodiscard]] std::uint32_t column(std::uint32_t cell) const noexcept { return cell % width_; }
    [[nodiscard]] std::uint32_t place(std::uint32_t cell) const noexcept {
        return row(cell) << column_bits_ | column(cell);
    }

private:
    std::uint32_t width_;
    std::uint32_t column_bits_;
};

/// Finds a cell id's place, for cl/isochrone/list_entry.cl. Ids that lie close together have the
/// slot id - first_id, with an empty one after the last; others are hashed, with linear probing.
struct IdIndex {
    /// By slot: a place, all ones for none, or the top bit and an offset into `zones`. If hashed,
    /// a slot has four words: the id's low and high one, that place, and one unused.
    Array places;
    /// For each id that covers several cells: their count, their top row, left column, bottom row
    /// and right column, then their places in rising order.
    Array zones;
    std::int64_t first_id = 0;
    bool hashed = false;
    bool has_zones = false;
};

IdIndex index_ids(const Context& context, std::span<const IdCell> sorted, const PlaceCode& code);

} // namespace powertrain::isochrone
