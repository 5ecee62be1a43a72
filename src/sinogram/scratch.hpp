#pragma once

#include <cstddef>

#include <powertrain/sinogram.hpp>

// The device memory, in bytes, that one call on an input of this shape takes besides its input and
// output. Each step works in batches, so it stops growing with the stack.
namespace powertrain::sino {

std::size_t fbp_scratch(const Context& context, const Shape& sinograms, const FbpOptions& options);
std::size_t fourier_scratch(const Context& context, const Shape& sinograms,
                            const FbpOptions& options);
std::size_t iterative_scratch(const Context& context, const Shape& sinograms,
                              const IterativeOptions& options);
std::size_t stripes_scratch(const Context& context, const Shape& sinograms,
                            const StripeOptions& options);
std::size_t paganin_scratch(const Context& context, const Shape& transmission,
                            const PaganinOptions& options);

} // namespace powertrain::sino
