#pragma once

#include "sinogram/geometry.hpp"

namespace powertrain::sino {

/// Projects a stack of square slices into a stack of sinograms.
void project_stack(const Context& context, const Projection& projection, const Array& in,
                   const Array& out);

/// The device memory that it takes for so many slices of this size.
std::size_t project_scratch(const Context& context, std::size_t slices, std::size_t size);

} // namespace powertrain::sino
