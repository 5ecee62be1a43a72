#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace powertrain {
namespace {

template <class... Format> void append_number(std::string& text, Format... format) {
    std::array<char, 400> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), format...).ptr);
}

template <class T> std::optional<T> parse_whole_text(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    T value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

} // namespace

void append(std::string& text, std::string_view piece) {
    text += piece;
}

void append(std::string& text, char piece) {
    text += piece;
}

void append(std::string& text, float piece) {
    append_number(text, piece);
}

void append(std::string& text, double piece) {
    append_number(text, piece);
}

void append(std::string& text, DType piece) {
    text += name_of(piece);
}

void append(std::string& text, const Shape& piece) {
    text += to_string(piece);
}

std::string fixed(double value, int decimals) {
    std::string text;
    append_number(text, value, std::chars_format::fixed, decimals);
    return text;
}

std::string format_bytes(std::size_t bytes) {
    if (bytes < 1024) {
        return concat(bytes, " B");
    }
    auto amount = static_cast<double>(bytes) / 1024;
    const char* unit = "KMGTPE";
    for (; amount >= 1024; ++unit) {
        amount /= 1024;
    }
    return concat(fixed(amount, amount == std::floor(amount) ? 0 : 1), ' ', *unit, "iB");
}

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& letter : lowered) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lowered;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        pieces.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string text;
    for (const std::string& piece : pieces) {
        text.append(&piece == pieces.data() ? "" : separator).append(piece);
    }
    return text;
}

std::string natural_key(const std::string& name) {
    constexpr std::size_t padded_digits = 20;
    std::string key;
    for (std::size_t at = 0; at < name.size();) {
        const std::size_t digits =
            std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
        if (digits == 0) {
            key += name[at++];
        } else {
            key.append(padded_digits - std::min(digits, padded_digits), '0')
                .append(name, at, digits);
            at += digits;
        }
    }
    return key;
}

std::optional<double> parse_double(std::string_view text) {
    return parse_whole_text<double>(text);
}

std::optional<long long> parse_integer(std::string_view text) {
    return parse_whole_text<long long>(text);
}

std::optional<std::size_t> parse_bytes(std::string_view text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::optional<double> amount = parse_double(text.substr(0, digits));
    const std::string unit = lower_case(trim(text.substr(digits)));
    int shift = 0;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if (amount && (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
            const double bytes = std::ldexp(*amount, shift);
            return bytes < 0x1p62 ? std::optional(static_cast<std::size_t>(bytes)) : std::nullopt;
        }
        shift += 10;
    }
    return std::nullopt;
}

} // namespace powertrain
