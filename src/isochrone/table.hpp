#pragma once

#include <cstddef>

#include <powertrain/isochrone.hpp>

namespace powertrain::isochrone {

/// Throws unless every pivot has a row in the table and, if `f32_index`, an exact f32 too.
void require_table_rows(const Grid& grid, bool f32_index);

/// Fills contiguous f32 (rows, B + 1) with the table from `first_row` on.
void fill_table(const Grid& grid, const HostView& smoothed, std::size_t first_row,
                const MutableHostView& out);

} // namespace powertrain::isochrone
