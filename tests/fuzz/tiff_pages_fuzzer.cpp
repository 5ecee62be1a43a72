// Sources: src/io/tiff_pages.cpp
#include <cstdint>
#include <cstring>

#include <powertrain/error.hpp>

#include "io/tiff_pages.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        powertrain::io::tiff_pages("fuzz.tif", size,
                                   [&](std::uint64_t position, void* out, std::size_t bytes) {
                                       std::memcpy(out, data + position, bytes);
                                   });
    } catch (const powertrain::Error&) {
        return 0;
    }
    return 0;
}
