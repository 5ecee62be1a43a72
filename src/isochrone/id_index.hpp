#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <powertrain/context.hpp>

// A raster's bands of ids, checked and indexed by the kernels of cl/isochrone/ids.cl.
namespace powertrain::isochrone {

inline constexpr std::int64_t no_id = -9999;
inline constexpr std::uint32_t no_pivot = 0xffffffffU;
/// Up to here f32 holds every whole number.
inline constexpr std::int64_t largest_f32_id = std::int64_t{1} << 24U;

template <class T> bool is_nodata(T value, std::optional<double> nodata) {
    // Files give nodata as a double, often in other digits than their floats have.
    using Compared = std::conditional_t<std::is_same_v<T, float>, float, double>;
    return nodata && static_cast<Compared>(value) == static_cast<Compared>(*nodata);
}

/// "row 3, column 14"
std::string name_cell(std::size_t cell, std::size_t width);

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
    [[nodiscard]] std::uint32_t cell(std::uint32_t place) const noexcept {
        return (place >> column_bits_) * width_ + (place & ((1U << column_bits_) - 1));
    }

private:
    std::uint32_t width_;
    std::uint32_t column_bits_;
};

struct IdBand {
    /// i64 (H, W), with no_id for none. u64 ids wrap round.
    Array ids;
    std::size_t count = 0;
    /// Both are 0 if there is no id.
    std::int64_t least = 0;
    std::int64_t most = 0;
    /// Most ids lie far from those of their neighbours on the raster.
    bool scattered = false;

    /// "7 at row 3, column 14", for the first cell with this id.
    [[nodiscard]] std::string name_id(std::int64_t id) const;
};

/// Throws, naming the cell, on a value that is no id. `role` names the band: "pivot id".
IdBand survey_ids(const Context& context, const Reader& band, std::optional<double> nodata,
                  std::string_view role);

/// Finds a cell id's place. Ids that lie close together have the slot id - first_id, with an empty
/// one after the last; others are hashed, with linear probing.
struct IdIndex {
    /// By slot: a place, or all ones for none. The top bit says that the id covers several cells, a
    /// zone, which that place owns. If hashed, a slot has four words: the id's low and high one,
    /// that place, and one unused.
    Array places{};
    /// If there are zones, eight words for each cell, as cl/isochrone/id_index.cl lists them.
    Array zones;
    std::int64_t first_id = 0;
    bool hashed = false;
    bool has_zones = false;
};

IdIndex index_cell_ids(const Context& context, const IdBand& band);

/// u32 (n, 2): pivots and their places.
struct PivotIndex {
    /// For every cell, with no_pivot where it has none.
    Array by_cell;
    /// For each number from the least pivot to the greatest, with all ones where that is no pivot.
    /// Left empty where the pivots lie too far apart for that.
    Array by_pivot;
    /// Found only along with `by_pivot`.
    bool repeated = false;
};

/// The pivots must be from 0 to below no_pivot.
PivotIndex index_pivots(const Context& context, const IdBand& band);

} // namespace powertrain::isochrone
