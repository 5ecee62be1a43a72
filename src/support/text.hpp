#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <powertrain/dtype.hpp>
#include <powertrain/shape.hpp>

// Text helpers. None of them depends on the locale.
namespace powertrain {

void append(std::string& text, std::string_view piece);
void append(std::string& text, char piece);
/// Floating values take the shortest form that reads back the same.
void append(std::string& text, float piece);
void append(std::string& text, double piece);
void append(std::string& text, DType piece);
void append(std::string& text, const Shape& piece);

template <std::integral T> void append(std::string& text, T piece) {
    text += std::to_string(piece);
}

/// Joins strings, numbers, types and shapes: `concat("expected ", 3, " axes, got ", shape)`.
template <class... Pieces> std::string concat(const Pieces&... pieces) {
    std::string text;
    (append(text, pieces), ...);
    return text;
}

std::string fixed(double value, int decimals);
/// "512 B", "1.5 GiB"
std::string format_bytes(std::size_t bytes);
/// ASCII letters only.
std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
/// Sorts as the name would with its numbers padded by zeros: 2 before 10.
std::string natural_key(const std::string& name);

/// The whole text as a number, "nan" and "inf" included, or nothing.
std::optional<double> parse_double(std::string_view text);
std::optional<long long> parse_integer(std::string_view text);
/// "4096", "512M", "1.5GiB": units are powers of 1024.
std::optional<std::size_t> parse_bytes(std::string_view text);

/// The variable's value, or "" if it is unset.
std::string environment_variable(const char* name);

} // namespace powertrain
