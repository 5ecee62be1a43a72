#pragma once

#include <cstdint>

#include <powertrain/dtype.hpp>

namespace powertrain {

/// Calls `function(T{})` with the C++ type of `dtype`; f16 is Half.
template <class Function> decltype(auto) visit_dtype(DType dtype, Function&& function) {
    switch (dtype) {
    case DType::u8: return function(std::uint8_t{});
    case DType::i8: return function(std::int8_t{});
    case DType::u16: return function(std::uint16_t{});
    case DType::i16: return function(std::int16_t{});
    case DType::u32: return function(std::uint32_t{});
    case DType::i32: return function(std::int32_t{});
    case DType::u64: return function(std::uint64_t{});
    case DType::i64: return function(std::int64_t{});
    case DType::f16: return function(Half{});
    case DType::f32: return function(float{});
    default: return function(double{});
    }
}

} // namespace powertrain
