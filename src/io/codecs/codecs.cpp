#include "io/codecs/codecs.hpp"

#include <memory>

#include <blosc.h>
#include <libdeflate.h>
#include <lz4.h>
#include <zstd.h>

#include "support/require.hpp"

namespace powertrain::io::codecs {

bool from_zlib(Packed block, Plain out) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    return state && libdeflate_zlib_decompress(state.get(), block.data(), block.size(), out.data(),
                                               out.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

bool from_zstd(Packed block, Plain out) {
    return ZSTD_decompress(out.data(), out.size(), block.data(), block.size()) == out.size();
}

bool from_lz4(Packed block, Plain out) {
    const auto room = static_cast<int>(out.size());
    return block.size() <= LZ4_MAX_INPUT_SIZE && out.size() <= LZ4_MAX_INPUT_SIZE &&
           LZ4_decompress_safe(reinterpret_cast<const char*>(block.data()),
                               reinterpret_cast<char*>(out.data()), static_cast<int>(block.size()),
                               room) == room;
}

bool from_blosc(Packed block, Plain out) {
    std::size_t bytes = 0;
    return blosc_cbuffer_validate(block.data(), block.size(), &bytes) == 0 && bytes == out.size() &&
           blosc_decompress_ctx(block.data(), out.data(), bytes, 1) == static_cast<int>(bytes);
}

std::string to_blosc(const HostView& array) {
    std::string block(array.bytes() + BLOSC_MAX_OVERHEAD, '\0');
    const int bytes = blosc_compress_ctx(1, BLOSC_SHUFFLE, size_of(array.dtype()), array.bytes(),
                                         array.data(), block.data(), block.size(), "zstd", 0, 1);
    require(bytes > 0, "Blosc cannot compress a chunk with Zstd: its error is ", bytes);
    block.resize(static_cast<std::size_t>(bytes));
    return block;
}

} // namespace powertrain::io::codecs
