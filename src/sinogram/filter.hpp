#pragma once

#include <cstddef>

#include <powertrain/sinogram/fbp.hpp>

namespace powertrain::sino {

/// Filters a stack (Z, A, N) into `out`, which holds `weave` slices, a power of two, side by side
/// in each column: (ceil(Z / weave), A, at least N * weave).
void filter_rows(const Context& context, const Array& in, const Array& out, std::size_t weave,
                 Filter filter);

} // namespace powertrain::sino
