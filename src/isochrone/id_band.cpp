#include "isochrone/id_band.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "support/require.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::isochrone {
namespace {

template <class T> bool is_no_id(T value, std::optional<double> nodata) {
    const auto number = static_cast<double>(value);
    return std::isnan(number) || number == no_id || is_nodata(value, nodata);
}

template <class T>
void check_whole_id(T value, std::size_t cell, std::size_t width, std::string_view role) {
    const auto fail = [&](const char* problem) {
        refuse("isochrone: the ", role, " ", value, " at ", name_cell(cell, width), problem);
    };
    if (std::is_same_v<T, float> && std::abs(value) > largest_f32_id) {
        fail(" is past 2^24, where float32 cannot tell ids apart; use float64 or integers");
    }
    if (std::abs(value) > 0x1p53) {
        fail(" is past 2^53, where float64 cannot tell ids apart; use integers");
    }
    if (static_cast<T>(static_cast<std::int64_t>(value)) != value) {
        fail(" is fractional; ids must be whole numbers");
    }
}

template <class T>
std::vector<IdCell> collect_ids(const HostView& band, std::optional<double> nodata,
                                std::string_view role) {
    const std::span<const T> values = band.values<T>();
    std::vector<IdCell> ids;
    ids.reserve(values.size());
    for (std::uint32_t cell = 0; cell < values.size(); ++cell) {
        if (is_no_id(values[cell], nodata)) {
            continue;
        }
        if constexpr (std::is_floating_point_v<T>) {
            check_whole_id(values[cell], cell, band.extent(1), role);
        }
        ids.push_back({static_cast<std::int64_t>(values[cell]), cell});
    }
    return ids;
}

/// A stable radix sort: a tile's ids take two passes, a fifth of std::sort's time.
void sort_by_id(std::vector<IdCell>& ids) {
    if (ids.empty()) {
        return;
    }
    constexpr unsigned digit_bits = 11;
    const auto [low, high] = std::minmax_element(
        ids.begin(), ids.end(), [](const IdCell& a, const IdCell& b) { return a.id < b.id; });
    const auto least = static_cast<std::uint64_t>(low->id);
    const std::uint64_t range = static_cast<std::uint64_t>(high->id) - least;
    std::vector<IdCell> sorted(ids.size());
    for (unsigned shift = 0; shift < 64 && range >> shift != 0; shift += digit_bits) {
        const auto digit = [&](const IdCell& entry) {
            return ((static_cast<std::uint64_t>(entry.id) - least) >> shift) % (1U << digit_bits);
        };
        std::vector<std::uint32_t> starts((1U << digit_bits) + 1);
        for (const IdCell& entry : ids) {
            ++starts[digit(entry) + 1];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const IdCell& entry : ids) {
            sorted[starts[digit(entry)]++] = entry;
        }
        ids.swap(sorted);
    }
}

} // namespace

std::vector<IdCell> sorted_ids(const HostView& band, std::optional<double> nodata,
                               std::string_view role) {
    if (!band.is_contiguous()) {
        return sorted_ids(HostArray::copy_of(band), nodata, role);
    }
    std::vector<IdCell> ids = visit_dtype(band.dtype(), [&]<class T>(T) -> std::vector<IdCell> {
        if constexpr (std::is_same_v<T, Half>) {
            refuse("isochrone: f16 is too coarse for the ", role, "s");
        } else {
            return collect_ids<T>(band, nodata, role);
        }
    });
    sort_by_id(ids);
    return ids;
}

std::string name_cell(std::size_t cell, std::size_t width) {
    return concat("row ", cell / width, ", column ", cell % width);
}

} // namespace powertrain::isochrone
