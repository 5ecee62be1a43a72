#include <powertrain/dtype.hpp>

#include <array>
#include <bit>
#include <cmath>

namespace powertrain {

std::string_view name_of(DType dtype) noexcept {
    constexpr std::array names{"u8",  "i8",  "u16", "i16", "u32", "i32",
                               "u64", "i64", "f16", "f32", "f64"};
    return names[static_cast<std::size_t>(dtype)];
}

float to_float(Half value) noexcept {
    const std::uint32_t magnitude = value.bits & 0x7FFFU;
    // Multiplying moves the exponent's bias, and normalises subnormals on the way.
    const float unsigned_value = magnitude >= 0x7C00U
                                     ? std::bit_cast<float>(magnitude << 13U | 0x7F800000U)
                                     : std::bit_cast<float>(magnitude << 13U) * 0x1p112F;
    return (value.bits & 0x8000U) != 0 ? -unsigned_value : unsigned_value;
}

Half to_half(float value) noexcept {
    const float magnitude = std::fabs(value);
    std::uint32_t bits = 0;
    if (std::isnan(value)) {
        bits = 0x7E00U;
    } else if (magnitude >= 65520.0F) {
        bits = 0x7C00U;
    } else if (magnitude < 0x1p-14F) {
        bits = static_cast<std::uint32_t>(std::nearbyint(magnitude * 0x1p24F));
    } else {
        const std::uint32_t rebiased = std::bit_cast<std::uint32_t>(magnitude) - (112U << 23U);
        bits = (rebiased + 0xFFFU + (rebiased >> 13U & 1U)) >> 13U;
    }
    return {static_cast<std::uint16_t>(std::signbit(value) ? bits | 0x8000U : bits)};
}

} // namespace powertrain
