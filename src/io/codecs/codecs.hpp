#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <powertrain/host_array.hpp>

// Whole blocks through the compression libraries. All are safe from several threads.
namespace powertrain::io::codecs {

using Packed = std::span<const std::uint8_t>;
using Plain = std::span<std::uint8_t>;

/// Each is false unless the block is sound and fills `out` exactly.
bool from_zlib(Packed block, Plain out);
bool from_zstd(Packed block, Plain out);
bool from_lz4(Packed block, Plain out);
bool from_blosc(Packed block, Plain out);

/// A contiguous array, shuffled and under Zstd's level 1.
std::string to_blosc(const HostView& array);

} // namespace powertrain::io::codecs
