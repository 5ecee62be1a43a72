#pragma once

#include "isochrone/grid.hpp"

namespace powertrain::isochrone {

/// Throws unless lists, or a block of them, of this type and shape can name the grid's cells.
void require_lists(const GridState& grid, const ArrayLayout& lists);

} // namespace powertrain::isochrone
