// Sources: src/io/picture_codec.cpp src/io/bmp.cpp src/io/exif/orientation.cpp
// src/io/png/codec.cpp src/io/jpeg/codec.cpp src/io/webp/codec.cpp src/io/gif/codec.cpp
// Libraries: -lexif -lpng -ljpeg -lwebp -lwebpdemux -lgif
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <powertrain/error.hpp>

#include "io/picture_codec.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace powertrain;
    for (const io::PictureCodec* codec :
         {&io::png_codec, &io::jpeg_codec, &io::webp_codec, &io::gif_codec, &io::bmp_codec}) {
        try {
            io::PictureBytes bytes("fuzz", {reinterpret_cast<const char*>(data), size});
            const io::PictureHeader header = codec->describe(bytes);
            const std::size_t pixels = header.shape[0] * header.shape[1];
            if (pixels == 0 || pixels > io::max_picture_pixels || header.shape[2] < 1 ||
                header.shape[2] > 4 || header.orientation < 1 || header.orientation > 8) {
                std::abort();
            }
            if (pixels <= 1U << 16U) {
                codec->decode(bytes, HostArray(header.dtype, header.shape));
            }
        } catch (const Error&) {
        }
    }
    return 0;
}
