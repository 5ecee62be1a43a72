#pragma once

#include <cstddef>
#include <optional>

#include <powertrain/context.hpp>

namespace powertrain::sino {

enum class StripeMethod {
    /// Sorts each column along the angles, and takes medians across the columns.
    sort,
    /// First bridges dead columns and levels wide stripes. It works on exp(-p), so it needs true
    /// attenuation, below 87. Where stripes are narrow, `sort` alone does less harm.
    all
};

struct StripeOptions {
    /// Columns in the median, from 1 to 255: over twice the widest stripe. The default is 21 if
    /// N > 2000, else max(5, N / 100).
    std::optional<std::size_t> size{};
    StripeMethod method = StripeMethod::sort;
    /// For `all`: the columns in the median that finds wide stripes, odd and at most 255.
    std::size_t large = 61;
    /// For `all`: how many times the usual spread a column must stand out to count as a stripe.
    double snr = 3;
};

/// Removes the stripes that become rings in a slice, by the methods of Vo, Atwood and
/// Drakopoulos (2018). Takes (A, N) or (Z, A, N). `out` may be `sinograms`.
POWERTRAIN_API Array remove_stripes(const Context& context, const Reader& sinograms,
                                    const StripeOptions& options = {});
POWERTRAIN_API void remove_stripes_into(const Context& context, const Reader& sinograms,
                                        const Writer& out, const StripeOptions& options = {});

} // namespace powertrain::sino
