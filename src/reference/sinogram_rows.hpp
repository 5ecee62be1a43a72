#pragma once

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <vector>

#include <powertrain/host_array.hpp>

// What the tomography references share.
namespace powertrain::reference::sino_rows {

using Row = std::vector<double>;
using std::numbers::pi;

inline int extent_of(const HostView& array, std::size_t from_last) {
    return static_cast<int>(array.extent(array.rank() - 1 - from_last));
}

/// Rows are counted through all slices.
inline Row row_of(const HostView& array, std::size_t row) {
    const std::size_t columns = array.extent(array.rank() - 1);
    const auto values = array.values<float>().subspan(row * columns, columns);
    return {values.begin(), values.end()};
}

/// An array whose rows, counted through all slices, are `make(row)`.
template <class Make> HostArray from_rows(const Shape& shape, const Make& make) {
    HostArray out(DType::f32, shape);
    const std::size_t columns = shape[shape.rank() - 1];
    for (std::size_t row = 0; row < out.size() / columns; ++row) {
        const Row values = make(row);
        std::copy(values.begin(), values.end(), out.values<float>().data() + row * columns);
    }
    return out;
}

inline double interpolate(const Row& row, double position) {
    position = std::clamp(position, 0.0, static_cast<double>(row.size() - 1));
    const auto lower = static_cast<std::size_t>(position);
    const double share = position - static_cast<double>(lower);
    return share == 0 ? row[lower] : (1 - share) * row[lower] + share * row[lower + 1];
}

inline int mirror_index(int index, int count) {
    while (index < 0 || index >= count) {
        index = index < 0 ? -1 - index : 2 * count - 1 - index;
    }
    return index;
}

} // namespace powertrain::reference::sino_rows
