#pragma once

#include <cstddef>
#include <span>

#include <powertrain/context.hpp>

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

/// How many slices of this size fill the device. back_project_stack launches no more at a time.
std::size_t slices_per_batch(const Context& context, const Projection& projection,
                             std::size_t size);

/// Back-projects a stack of filtered sinograms into a stack of slices.
void back_project_stack(const Context& context, const Projection& projection, const Array& in,
                        const Array& out);

} // namespace powertrain::sino
