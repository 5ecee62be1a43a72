#include "io/hdf5/filters.hpp"

#include <algorithm>
#include <cstring>

#include <zlib.h>

#include "io/codecs/codecs.hpp"
#include "support/features.hpp"

namespace powertrain::io::hdf5 {
namespace {

using codecs::Packed;
using codecs::Plain;

/// The numbers that the HDF Group has registered.
enum FilterId {
    deflate_id = 1,
    shuffle_id = 2,
    fletcher_id = 3,
    blosc_id = 32001,
    lz4_id = 32004,
    bitshuffle_id = 32008,
    zstd_id = 32015
};

/// Bitshuffle's fifth parameter.
enum BitshuffleCodec { without_codec = 0, with_lz4 = 2, with_zstd = 3 };

unsigned parameter_of(const Filter& filter, std::size_t index) {
    return index < filter.parameters.size() ? filter.parameters[index] : 0;
}

/// Takes a big-endian number from the front. Too few bytes give one that is too large for any use.
std::uint64_t take_number(Packed& bytes, std::size_t size) {
    if (bytes.size() < size) {
        return UINT64_MAX;
    }
    std::uint64_t number = 0;
    for (const std::uint8_t byte : bytes.first(size)) {
        number = number << 8U | byte;
    }
    bytes = bytes.subspan(size);
    return number;
}

bool copy_all(Packed in, Plain out) {
    return in.size() == out.size() && (std::copy(in.begin(), in.end(), out.begin()), true);
}

/// Checks the sum at the end, and takes it off.
bool take_fletcher_sum(Packed& chunk) {
    if (chunk.size() < 4) {
        return false;
    }
    const Packed stated = chunk.last(4);
    chunk = chunk.first(chunk.size() - 4);
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    for (std::size_t at = 0; at < chunk.size(); at += 2) {
        low += 256U * chunk[at] + (at + 1 < chunk.size() ? chunk[at + 1] : 0U);
        high += low;
        if (at % 65536 == 0) {
            low %= 65535;
            high %= 65535;
        }
    }
    return low % 65535 == (stated[0] + 256U * stated[1]) % 65535 &&
           high % 65535 == (stated[2] + 256U * stated[3]) % 65535;
}

/// Interleaves the planes that hold one byte of each element.
template <std::size_t Size>
void join_planes(const std::uint8_t* planes, std::size_t count, Plain out) {
    std::uint8_t* const target = out.data();
    for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t byte = 0; byte < Size; ++byte) {
            target[index * Size + byte] = planes[byte * count + index];
        }
    }
}

bool unshuffle_bytes(Packed in, std::size_t size, Plain out) {
    const auto join = size == 1   ? join_planes<1>
                      : size == 2 ? join_planes<2>
                      : size == 4 ? join_planes<4>
                                  : join_planes<8>;
    return in.size() == out.size() && in.size() % size == 0 &&
           (join(in.data(), in.size() / size, out), true);
}

/// `in` has a row for each bit of an element, lowest first. The count is a multiple of 8.
void unshuffle_bits(Packed in, std::size_t size, Plain planes, Plain out) {
    const std::size_t row = in.size() / size / 8;
    for (std::size_t byte = 0; byte < size; ++byte) {
        const std::uint8_t* const rows = in.data() + 8 * byte * row;
        for (std::size_t group = 0; group < row; ++group) {
            std::uint64_t bits = 0;
            for (std::size_t bit = 0; bit < 8; ++bit) {
                bits |= std::uint64_t{rows[bit * row + group]} << 8 * bit;
            }
            // Transposes the 8 x 8 bits, by swapping ever larger squares across the diagonal.
            for (const auto& [shift, mask] : {std::pair{7U, 0x00aa00aa00aa00aaULL},
                                              {14U, 0x0000cccc0000ccccULL},
                                              {28U, 0x00000000f0f0f0f0ULL}}) {
                const std::uint64_t differing = (bits ^ bits >> shift) & mask;
                bits ^= differing | differing << shift;
            }
            std::memcpy(&planes[8 * (byte * row + group)], &bits, sizeof bits);
        }
    }
    unshuffle_bytes(planes, size, out);
}

/// Takes a block that follows its length from the front.
bool take_block(Packed& in, BitshuffleCodec codec, bool may_be_plain, Plain out) {
    const std::uint64_t bytes = codec == without_codec ? out.size() : take_number(in, 4);
    if (bytes > in.size()) {
        return false;
    }
    const Packed block = in.first(bytes);
    in = in.subspan(bytes);
    if constexpr (features::codecs) {
        if (codec != without_codec && !(may_be_plain && bytes == out.size())) {
            return (codec == with_lz4 ? codecs::from_lz4 : codecs::from_zstd)(block, out);
        }
    }
    return copy_all(block, out);
}

bool decode_bitshuffle(const Filter& filter, Packed in, Plain out) {
    const std::size_t size = parameter_of(filter, 2);
    const auto codec = static_cast<BitshuffleCodec>(parameter_of(filter, 4));
    std::size_t block = size * parameter_of(filter, 3);
    if (codec != without_codec) {
        block = take_number(in, 8) == out.size() ? take_number(in, 4) : 1;
    }
    block = block == 0 ? 8192 : block;
    if (block % (8 * size) != 0) {
        return false;
    }
    std::vector<std::uint8_t> shuffled(std::min(block, out.size()));
    std::vector<std::uint8_t> planes(shuffled.size());
    while (out.size() >= 8 * size) {
        const std::size_t bytes = std::min(block, out.size() - out.size() % (8 * size));
        if (!take_block(in, codec, false, Plain(shuffled).first(bytes))) {
            return false;
        }
        unshuffle_bits(Plain(shuffled).first(bytes), size, Plain(planes).first(bytes),
                       out.first(bytes));
        out = out.subspan(bytes);
    }
    return copy_all(in, out); // Under 8 elements are left as they were.
}

bool decode_lz4(Packed in, Plain out) {
    const std::uint64_t block = take_number(in, 8) == out.size() ? take_number(in, 4) : 0;
    while (block > 0 && !out.empty()) {
        const std::size_t bytes = std::min<std::uint64_t>(block, out.size());
        if (!take_block(in, with_lz4, true, out.first(bytes))) {
            return false;
        }
        out = out.subspan(bytes);
    }
    return out.empty();
}

bool decompress(const Filter& filter, Packed in, Plain out) {
    if (filter.id == bitshuffle_id || filter.id == lz4_id) {
        return filter.id == lz4_id ? decode_lz4(in, out) : decode_bitshuffle(filter, in, out);
    }
    if constexpr (features::codecs) {
        return (filter.id == deflate_id ? codecs::from_zlib
                : filter.id == zstd_id  ? codecs::from_zstd
                                        : codecs::from_blosc)(in, out);
    } else {
        uLongf bytes = out.size();
        return uncompress(out.data(), &bytes, in.data(), in.size()) == Z_OK && bytes == out.size();
    }
}

bool is_element_size(unsigned size) {
    return size == 1 || size == 2 || size == 4 || size == 8;
}

bool is_known_compressor(const Filter& filter) {
    const unsigned codec = parameter_of(filter, 4);
    const bool bitshuffle = filter.id == bitshuffle_id &&
                            is_element_size(parameter_of(filter, 2)) &&
                            (codec == without_codec || codec == with_lz4 || codec == with_zstd);
    return filter.id == deflate_id ||
           (features::codecs &&
            (bitshuffle || filter.id == blosc_id || filter.id == lz4_id || filter.id == zstd_id));
}

} // namespace

// A shuffle, a compressor and a checksum, in that order and each at most once.
bool can_decode(std::span<const Filter> pipeline) {
    auto next = pipeline.begin();
    const auto accept = [&](auto matches) { next += next != pipeline.end() && matches(*next); };
    accept([](const Filter& filter) {
        return filter.id == shuffle_id && is_element_size(parameter_of(filter, 0));
    });
    accept(is_known_compressor);
    accept([](const Filter& filter) { return filter.id == fletcher_id; });
    return next == pipeline.end();
}

bool decode_chunk(std::span<const Filter> pipeline, unsigned skipped, Packed stored, Plain out) {
    const Filter* shuffle = nullptr;
    const Filter* compressor = nullptr;
    for (const Filter& filter : pipeline) {
        if ((skipped >> (&filter - pipeline.data()) & 1U) != 0) {
            continue;
        }
        if (filter.id != fletcher_id) {
            (filter.id == shuffle_id ? shuffle : compressor) = &filter;
        } else if (!take_fletcher_sum(stored)) {
            return false;
        }
    }
    if (shuffle == nullptr) {
        return compressor != nullptr ? decompress(*compressor, stored, out) : copy_all(stored, out);
    }
    std::vector<std::uint8_t> planes(compressor != nullptr ? out.size() : 0);
    return (compressor == nullptr || decompress(*compressor, stored, planes)) &&
           unshuffle_bytes(compressor != nullptr ? planes : stored, parameter_of(*shuffle, 0), out);
}

} // namespace powertrain::io::hdf5
