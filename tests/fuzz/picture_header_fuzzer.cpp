// Sources: src/io/picture_header.cpp
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <powertrain/error.hpp>

#include "io/picture_header.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace powertrain;
    try {
        const io::PictureHeader header =
            io::parse_picture_header("fuzz", {reinterpret_cast<const char*>(data), size});
        const std::size_t pixels = header.stored.width * header.stored.height;
        if (pixels == 0 || pixels > io::max_picture_pixels || header.channels < 1 ||
            header.channels > 4 || header.orientation < 1 || header.orientation > 8) {
            std::abort();
        }
    } catch (const Error&) {
    }
    return 0;
}
