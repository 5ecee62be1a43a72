#pragma once

#include <cstddef>
#include <span>

#include <powertrain/context.hpp>

#include "support/function_ref.hpp"

namespace powertrain::sino {

struct Projection {
    /// In degrees. Empty stands for `count` angles that are evenly spread over the period.
    std::span<const double> angles;
    std::size_t count;
    /// After how many degrees a row repeats: 180, or 360 for faded half-tomography.
    double period;
    std::size_t columns;
    double axis;
};

/// Puts the filtered slices [begin, end) in `planes`, as filter_rows does.
using FillPlanes =
    FunctionRef<void(std::size_t begin, std::size_t end, const Array& planes, std::size_t weave)>;

/// Back-projects into the stack `out`, a few slices at a time.
void back_project_slices(const Context& context, const Projection& projection,
                         FillPlanes fill_planes, const Array& out);

} // namespace powertrain::sino
