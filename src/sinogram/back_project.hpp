#pragma once

#include <cstddef>

#include "sinogram/geometry.hpp"

namespace powertrain::sino {

/// How many slices a work-item carries. Fewer run at a lower rate.
std::size_t slices_per_item(const Context& context);

/// How many slices of this many pixels fill the device. back_project_stack launches no more at a
/// time.
std::size_t slices_per_batch(const Context& context, const Projection& projection,
                             std::size_t pixels);

enum class Footprint {
    /// Linear interpolation, times the angle's weight.
    weighted,
    /// The weights of `project`, but none from beyond the first and the last column's centre.
    adjoint
};

/// Back-projects a stack of sinograms into a stack of the frame's pixels.
void back_project_stack(const Context& context, const Projection& projection,
                        const SliceFrame& frame, const Array& in, const Array& out,
                        Footprint footprint = Footprint::weighted);

} // namespace powertrain::sino
