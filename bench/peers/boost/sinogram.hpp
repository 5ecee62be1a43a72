#pragma once

#include <functional>

#include <powertrain/context.hpp>

namespace powertrain::bench {

/// Boost.Compute's `transform` divides each slice of a contiguous stack, in place, by one slice of
/// operands. The function that is returned does it once and gives its milliseconds.
std::function<double()> boost_divide(const Context& context, const Array& stack,
                                     const Array& operands);

} // namespace powertrain::bench
