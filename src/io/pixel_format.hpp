#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <powertrain/streams.hpp>

// Readers of (H, W) or (H, W, C) that change each pixel's form as it is read.
namespace powertrain::io {

struct PixelFormat {
    DType dtype = DType::u8;
    std::size_t channels = 3;

    bool operator==(const PixelFormat&) const = default;
};

PixelFormat pixel_format_of(const ArrayLayout& picture);

/// What two pictures share in a batch: RGB if they differ in channels, 8 bits if in type.
PixelFormat shared_format(PixelFormat first, PixelFormat second);

/// u8 RGB, or RGBA if a colour is not opaque. An index past the palette gives zeros.
Reader expand_palette(const Reader& indices,
                      const std::vector<std::array<std::uint8_t, 4>>& palette);

struct PixelMeaning {
    /// The last channel is alpha.
    bool alpha = false;
    /// What shows through where alpha is dropped, in the result's units. It is clamped to white.
    std::array<float, 3> background{UINT16_MAX, UINT16_MAX, UINT16_MAX};
};

/// Between grey and RGB, grey is repeated. Other channels are dropped, and u16 becomes u8 by its
/// high byte, as in OpenCV and libpng.
Reader in_format(const Reader& picture, PixelFormat format, const PixelMeaning& meaning);

/// Stretches integers from 0 to `white` over their type's whole range.
Reader with_white_at(const Reader& picture, std::size_t white);

/// The same for those that use only `bits` of their type.
inline Reader in_full_range(const Reader& picture, std::size_t bits) {
    return with_white_at(picture, (std::size_t{1} << bits) - 1);
}

} // namespace powertrain::io
