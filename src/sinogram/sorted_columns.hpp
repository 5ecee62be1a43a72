#pragma once

#include <cstddef>

#include <powertrain/context.hpp>

namespace powertrain::sino {

/// A stack whose columns are each sorted along the angles, ties by angle.
struct SortedColumns {
    SortedColumns(const Context& context, const Array& stack);

    /// The entries that a column of so many angles takes up.
    static std::size_t pitch_for(std::size_t angles);

    /// For each rank, the median of `size` columns with mirrored edges, laid out like the keys.
    [[nodiscard]] Array medians(const Context& context, std::size_t size) const;

    /// Puts each of `values`, which are laid out like the keys, at the angle that its rank came
    /// from.
    void unsort(const Context& context, const Array& values, const Array& out) const;

    std::size_t angles;
    /// Both are (slices, columns, pitch): the keys of sort_keys.cl, and the angle of each.
    Array keys;
    Array origins;
};

} // namespace powertrain::sino
