#include "support/escape.hpp"

#include <cmath>

#include "support/text.hpp"

namespace powertrain {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// The length of the well-formed UTF-8 character that begins `text`, or 0.
std::size_t utf8_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) {
        return 1;
    }
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) {
        return 0;
    }
    char32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6U | (byte & 0x3FU);
    }
    const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

std::string from_windows_1252(std::string_view text) {
    constexpr std::u16string_view from_0x80 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD"
                                              u"\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    std::string utf8;
    for (const unsigned char byte : text) {
        const unsigned code = byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
        if (code >= 0x800) {
            utf8 += static_cast<char>(0xE0 | code >> 12U);
            utf8 += static_cast<char>(0x80 | (code >> 6U & 0x3FU));
        } else if (code >= 0x80) {
            utf8 += static_cast<char>(0xC0 | code >> 6U);
        }
        utf8 += static_cast<char>(code < 0x80 ? code : 0x80 | (code & 0x3FU));
    }
    return utf8;
}

std::string_view markup_for(std::string_view character) {
    switch (character[0]) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case '\'': return "&#39;";
    case '\t':
    case '\n':
    case '\r': return character;
    default:
        const bool banned = static_cast<unsigned char>(character[0]) < ' ' ||
                            character == "\xEF\xBF\xBE" || character == "\xEF\xBF\xBF";
        return banned ? replacement_character : character;
    }
}

} // namespace

std::string escape_markup(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        escaped += length == 0 ? replacement_character : markup_for(text.substr(0, length));
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return escaped;
}

std::string csv_cell(std::string_view text) {
    const std::optional<double> number = parse_double(text);
    const bool formula =
        (text.find_first_of("\t\r") == 0 || trim(text).find_first_of("=+-@") == 0) &&
        !(number && std::isfinite(*number));
    const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos ||
                        trim(text).size() != text.size();
    std::string cell = concat(quoted ? "\"" : "", formula ? "'" : "");
    for (const char character : text) {
        cell.append(character == '"' ? 2 : 1, character);
    }
    return quoted ? cell + '"' : cell;
}

std::string to_utf8(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t length = utf8_length(rest);
        if (length == 0) {
            return from_windows_1252(text);
        }
        rest.remove_prefix(length);
    }
    return std::string(text);
}

} // namespace powertrain
