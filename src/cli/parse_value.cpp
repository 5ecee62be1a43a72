#include <cmath>

#include "cli/command.hpp"
#include "support/require.hpp"

namespace powertrain::cli {

void parse_into(const std::string& text, std::string& value) {
    value = text;
}

void parse_into(const std::string& text, std::filesystem::path& value) {
    require(!text.empty(), "the path is empty");
    value = text;
}

void parse_into(const std::string& text, std::size_t& value) {
    const long long number = parse_integer(trim(text)).value_or(-1);
    require(number >= 0, "expected a whole number that is not negative, got '", text, '\'');
    value = static_cast<std::size_t>(number);
}

void parse_into(const std::string& text, int& value) {
    const std::optional<long long> number = parse_integer(trim(text));
    require(number && std::in_range<int>(*number), "expected a whole number of 32 bits, got '",
            text, '\'');
    value = static_cast<int>(*number);
}

void parse_into(const std::string& text, double& value) {
    const std::vector<std::string_view> sides = split(text, '/');
    const std::optional<double> numerator = parse_double(trim(sides.front()));
    const std::optional<double> denominator =
        sides.size() == 1 ? 1 : parse_double(trim(sides.back()));
    require(sides.size() <= 2 && numerator && denominator.value_or(0) != 0,
            "expected a number such as 0.5, got '", text, '\'');
    value = *numerator / *denominator;
}

void parse_into(const std::string& text, float& value) {
    double wide = 0;
    parse_into(text, wide);
    value = static_cast<float>(wide);
    require(std::isfinite(value) == std::isfinite(wide), text, " is too large for a 32-bit float");
}

std::vector<std::string> split_list(const std::string& text) {
    const std::vector<std::string_view> pieces = split(text, ',');
    return {pieces.begin(), pieces.end()};
}

} // namespace powertrain::cli
