#include "support/escape.hpp"

#include <cmath>
#include <utility>

#include "support/os/text_decoder.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// For the character that begins `text`, with its length.
std::pair<std::string_view, std::size_t> markup_for(std::string_view text) {
    switch (text[0]) {
    case '&': return {"&amp;", 1};
    case '<': return {"&lt;", 1};
    case '>': return {"&gt;", 1};
    case '"': return {"&quot;", 1};
    case '\'': return {"&#39;", 1};
    case '\t':
    case '\n':
    case '\r': return {text.substr(0, 1), 1};
    default:
        if (text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF")) {
            return {replacement_character, 3};
        }
        const bool control = static_cast<unsigned char>(text[0]) < ' ';
        return {control ? replacement_character : text.substr(0, 1), 1};
    }
}

} // namespace

std::string escape_markup(std::string_view text) {
    std::string escaped;
    const std::string sound = to_utf8(text);
    for (std::string_view rest = sound; !rest.empty();) {
        const auto [markup, length] = markup_for(rest);
        escaped += markup;
        rest.remove_prefix(length);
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
    os::TextDecoder decoder("UTF-8");
    std::string sound;
    for (decoder.decode(text, sound); !text.empty(); decoder.decode(text, sound)) {
        sound += replacement_character;
        text.remove_prefix(1);
    }
    return sound;
}

} // namespace powertrain
