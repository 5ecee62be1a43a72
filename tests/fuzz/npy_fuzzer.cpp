// Sources: src/io/npy_header.cpp

#include <cstdlib>
#include <cstring>

#include <powertrain/error.hpp>

#include "io/npy_header.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace powertrain;
    std::size_t position = 0;
    try {
        const io::NpyHeader header =
            io::read_npy_header("input", size, [&](void* out, std::size_t bytes) {
                std::memcpy(out, data + position, bytes);
                position += bytes;
            });
        if (header.data_offset != position ||
            ArrayLayout(header.dtype, header.shape).bytes() > size - position) {
            std::abort();
        }
    } catch (const FileError&) {
        // Refusing is right.
    }
    return 0;
}
