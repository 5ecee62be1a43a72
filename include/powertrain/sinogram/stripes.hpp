#pragma once

#include <cstddef>
#include <optional>

#include <powertrain/context.hpp>

namespace powertrain::sino {

struct StripeOptions {
    /// Columns in the median, from 1 to 255: over twice the widest stripe. The default is 21 if
    /// N > 2000, else max(5, N / 100).
    std::optional<std::size_t> size{};
};

/// Removes the stripes that become rings in a slice, by the sorting method of Vo, Atwood and
/// Drakopoulos (2018). Takes (A, N) or (Z, A, N). `out` may be `sinograms`.
POWERTRAIN_API Array remove_stripes(const Context& context, const Array& sinograms,
                                    const StripeOptions& options = {});
POWERTRAIN_API void remove_stripes_into(const Context& context, const Array& sinograms,
                                        const Array& out, const StripeOptions& options = {});

} // namespace powertrain::sino
