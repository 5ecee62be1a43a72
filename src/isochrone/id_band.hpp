#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <powertrain/host_array.hpp>

namespace powertrain::isochrone {

inline constexpr std::int64_t no_id = -9999;
/// Up to here f32 holds every whole number.
inline constexpr std::int64_t largest_f32_id = std::int64_t{1} << 24U;

template <class T> bool is_nodata(T value, std::optional<double> nodata) {
    // Files give nodata as a double, often in other digits than their floats have.
    using Compared = std::conditional_t<std::is_same_v<T, float>, float, double>;
    return nodata && static_cast<Compared>(value) == static_cast<Compared>(*nodata);
}

struct IdCell {
    std::int64_t id;
    /// y * W + x
    std::uint32_t cell;
};

/// The cells of an (H, W) band that have an id, ordered by id and then by cell. u64 ids wrap round.
/// `role` names the band in errors: "pivot id".
std::vector<IdCell> sorted_ids(const HostView& band, std::optional<double> nodata,
                               std::string_view role);

/// "row 3, column 14"
std::string name_cell(std::size_t cell, std::size_t width);

} // namespace powertrain::isochrone
