#pragma once

#include <cstddef>

#include <powertrain/context.hpp>

// Steps on corrected radios, f32 (A, Z, N). No projection depends on another.
namespace powertrain::sino {

struct ZingerOptions {
    /// In transmission, over 0.
    double threshold = 0.04;
    /// The values are -ln of the transmission.
    bool attenuation = false;
};

/// A transmission that is `threshold` or more above the median of its 3 x 3 pixels becomes that
/// median. Edges are repeated.
POWERTRAIN_API Array remove_zingers(const Context& context, const Reader& radios,
                                    const ZingerOptions& options = {});
POWERTRAIN_API void remove_zingers_into(const Context& context, const Reader& radios,
                                        const Writer& out, const ZingerOptions& options = {});

struct BinOptions {
    /// From 1 to 64.
    std::size_t size = 2;
    /// The values are -ln of the transmission.
    bool attenuation = false;
};

/// The mean transmission of each `size` x `size` pixels: (A, Z / size, N / size), rounded down.
POWERTRAIN_API Shape bin_shape(const Shape& radios, const BinOptions& options = {});
POWERTRAIN_API Array bin(const Context& context, const Reader& radios,
                         const BinOptions& options = {});
POWERTRAIN_API void bin_into(const Context& context, const Reader& radios, const Writer& out,
                             const BinOptions& options = {});

/// -ln max(T, 1e-6), and exp(-p). `out` may be the input.
POWERTRAIN_API void attenuation_into(const Context& context, const Reader& transmission,
                                     const Writer& out);
POWERTRAIN_API void transmission_into(const Context& context, const Reader& attenuation,
                                      const Writer& out);

} // namespace powertrain::sino
