#pragma once

#include <string>
#include <string_view>

namespace powertrain::os {

/// Turns bytes into UTF-8 with iconv.
class TextDecoder {
public:
    /// Throws InvalidArgument for a name that iconv does not know.
    explicit TextDecoder(const std::string& encoding);
    TextDecoder(const TextDecoder&) = delete;
    TextDecoder& operator=(const TextDecoder&) = delete;
    ~TextDecoder();

    /// Moves whole characters from the front of `bytes` to the end of `text`. False if it stopped
    /// at bytes that are no character, whatever follows them.
    bool decode(std::string_view& bytes, std::string& text);

private:
    void* converter_;
};

} // namespace powertrain::os
