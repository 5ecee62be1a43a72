#include "support/os/text_decoder.hpp"

#include <array>
#include <cstdint>

#include <iconv.h>

#include "support/require.hpp"

namespace powertrain::os {

TextDecoder::TextDecoder(const std::string& encoding)
    : converter_(::iconv_open("UTF-8", encoding.c_str())) {
    require(reinterpret_cast<std::intptr_t>(converter_) != -1, "there is no encoding \"", encoding,
            "\"; `iconv --list` has their names, such as windows-1252 and shift_jis");
}

TextDecoder::~TextDecoder() {
    ::iconv_close(static_cast<iconv_t>(converter_));
}

bool TextDecoder::decode(std::string_view& bytes, std::string& text) {
    std::array<char, 16384> buffer{};
    // Not errno, which on Windows belongs to the C runtime of iconv's own DLL.
    constexpr std::size_t longest_character = 4;
    for (bool filled = true; filled && !bytes.empty();) {
        char* from = const_cast<char*>(bytes.data());
        char* to = buffer.data();
        std::size_t left = bytes.size();
        std::size_t room = buffer.size();
        ::iconv(static_cast<iconv_t>(converter_), &from, &left, &to, &room);
        filled = room < buffer.size() / 2;
        text.append(buffer.data(), to);
        bytes.remove_prefix(bytes.size() - left);
    }
    return bytes.size() < longest_character;
}

} // namespace powertrain::os
