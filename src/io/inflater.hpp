#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace powertrain::io {

/// Decodes a raw DEFLATE stream piece by piece.
class Inflater {
public:
    enum class Status { going, ended, damaged };

    Inflater() = default;
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    virtual ~Inflater() = default;

    /// Goes on until either span, each under 4 GiB, is used up, and shortens both by what it used.
    virtual Status inflate(std::span<std::uint8_t>& input, std::span<std::uint8_t>& output) = 0;
};

/// ISA-L's where the build has it, which is twice as fast; else zlib's.
std::unique_ptr<Inflater> make_inflater();
std::unique_ptr<Inflater> make_zlib_inflater();

/// Continues ZIP's CRC-32, which starts from 0.
std::uint32_t update_crc(std::uint32_t crc, const void* data, std::size_t bytes);

namespace isal {
std::unique_ptr<Inflater> make_inflater();
std::uint32_t update_crc(std::uint32_t crc, const void* data, std::size_t bytes);
} // namespace isal

} // namespace powertrain::io
