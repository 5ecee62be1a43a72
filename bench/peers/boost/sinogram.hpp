#pragma once

#include <functional>

#include <powertrain/context.hpp>

namespace powertrain::bench {

enum class BoostOperation { multiply, divide };

/// Boost.Compute's `transform` on each slice of a contiguous stack, in place, with one slice of
/// operands. The function that is returned does it once and gives its milliseconds.
std::function<double()> boost_transform(const Context& context, const Array& stack,
                                        const Array& operands, BoostOperation operation);

} // namespace powertrain::bench
