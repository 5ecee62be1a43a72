#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <powertrain/export.hpp>

namespace powertrain {

/// An array's element type. Each operation says which ones it takes.
enum class DType : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64 };

/// The bits of one f16 element.
struct Half {
    std::uint16_t bits;
};

POWERTRAIN_API float to_float(Half value) noexcept;

/// Rounds to the nearest f16, ties to even.
POWERTRAIN_API Half to_half(float value) noexcept;

/// "u8", "f32" and so on.
POWERTRAIN_API std::string_view name_of(DType dtype) noexcept;

/// Bytes in one element.
constexpr std::size_t size_of(DType dtype) noexcept {
    switch (dtype) {
    case DType::u8:
    case DType::i8: return 1;
    case DType::u16:
    case DType::i16:
    case DType::f16: return 2;
    case DType::u32:
    case DType::i32:
    case DType::f32: return 4;
    default: return 8;
    }
}

constexpr bool is_floating(DType dtype) noexcept {
    return dtype == DType::f16 || dtype == DType::f32 || dtype == DType::f64;
}

/// The DType that holds the C++ type T.
template <class T> constexpr DType dtype_of() noexcept {
    if constexpr (std::is_same_v<std::remove_cv_t<T>, Half>) {
        return DType::f16;
    } else if constexpr (std::is_floating_point_v<T>) {
        static_assert(sizeof(T) <= 8, "long double is not an element type");
        return sizeof(T) == 4 ? DType::f32 : DType::f64;
    } else {
        static_assert(std::is_integral_v<T>, "not an element type");
        constexpr bool has_sign = std::is_signed_v<T>;
        switch (sizeof(T)) {
        case 1: return has_sign ? DType::i8 : DType::u8;
        case 2: return has_sign ? DType::i16 : DType::u16;
        case 4: return has_sign ? DType::i32 : DType::u32;
        default: return has_sign ? DType::i64 : DType::u64;
        }
    }
}

} // namespace powertrain
