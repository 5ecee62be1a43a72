#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace powertrain {

/// FNV-1a as 16 hex digits: it tells changed or damaged content apart, and is no defence against
/// forgery.
inline std::string fingerprint(std::string_view content) {
    std::uint64_t hash = 0xcbf29ce484222325U;
    for (const unsigned char byte : content) {
        hash = (hash ^ byte) * 0x100000001b3U;
    }
    std::string digits;
    for (int shift = 60; shift >= 0; shift -= 4) {
        digits += "0123456789abcdef"[hash >> shift & 15U];
    }
    return digits;
}

} // namespace powertrain
