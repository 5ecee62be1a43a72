#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include <png.h>

#include <powertrain/error.hpp>

#include "io/picture_codec.hpp"
#include "support/text.hpp"

// libpng's error handlers may not return, so they throw through it.
namespace powertrain::io {
namespace {

void ignore_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void use_host_byte_order(png_structp png) {
    if constexpr (std::endian::native == std::endian::little) {
        png_set_swap(png);
    }
}

class PngDecoder {
public:
    explicit PngDecoder(PictureBytes& bytes)
        : bytes_(bytes),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, ignore_png_warning)),
          info_(png_create_info_struct(png_)) {}
    PngDecoder(const PngDecoder&) = delete;
    PngDecoder& operator=(const PngDecoder&) = delete;
    ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

    PictureHeader read_header() {
        if (info_ == nullptr) {
            throw std::bad_alloc();
        }
        png_set_read_fn(png_, this, feed);
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // Skips profiles and text, which are not applied, but not the transparency.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
        const std::size_t width = png_get_image_width(png_, info_);
        const std::size_t height = png_get_image_height(png_, info_);
        constexpr std::size_t deflate_limit = 1032;
        const std::size_t bits = png_get_bit_depth(png_, info_) * png_get_channels(png_, info_);
        bytes_.check_claim(width, height, deflate_limit * 8 / bits + 1);

        png_set_expand(png_);
        use_host_byte_order(png_);
        passes_ = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        return {{height, width, png_get_channels(png_, info_)},
                png_get_bit_depth(png_, info_) == 16 ? DType::u16 : DType::u8};
    }

    void read_pixels(const MutableHostView& out) {
        for (int pass = 0; pass < passes_; ++pass) {
            for (std::size_t row = 0; row < out.extent(0); ++row) {
                png_read_row(png_, static_cast<png_bytep>(out.select(0, row).data()), nullptr);
            }
        }
        png_read_end(png_, nullptr);
    }

private:
    static void fail(png_structp png, png_const_charp message) {
        static_cast<PngDecoder*>(png_get_error_ptr(png))->bytes_.fail_as_damaged(message);
    }

    static void feed(png_structp png, png_bytep out, std::size_t count) {
        PngDecoder& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
        const std::string_view loaded = self.bytes_.first(self.position_ + count);
        if (loaded.size() < self.position_ + count) {
            self.bytes_.fail_as_cut();
        }
        std::memcpy(out, loaded.data() + self.position_, count);
        self.position_ += count;
    }

    PictureBytes& bytes_;
    png_structp png_;
    png_infop info_;
    std::size_t position_ = 0;
    int passes_ = 1;
};

/// The chunk may follow the pixels, which libpng would decode on its way there.
unsigned png_orientation(const PictureBytes& bytes) {
    unsigned orientation = 1;
    for (std::size_t position = 8;;) {
        const std::string chunk = bytes.copy(position, 12);
        const std::size_t length = png_get_uint_32(reinterpret_cast<png_const_bytep>(chunk.data()));
        if (chunk.compare(4, 4, "IEND") == 0) {
            return orientation;
        }
        if (chunk.compare(4, 4, "eXIf") == 0) {
            orientation = exif_orientation(bytes.copy(position + 8, length));
        }
        position += 12 + length;
    }
}

PictureHeader describe_png(PictureBytes& bytes) {
    PictureHeader header = PngDecoder(bytes).read_header();
    header.orientation = png_orientation(bytes);
    return header;
}

void decode_png(PictureBytes& bytes, const MutableHostView& out) {
    PngDecoder decoder(bytes);
    decoder.read_header();
    decoder.read_pixels(out);
}

struct PngEncoder {
    PngEncoder() = default;
    PngEncoder(const PngEncoder&) = delete;
    PngEncoder& operator=(const PngEncoder&) = delete;
    ~PngEncoder() { png_destroy_write_struct(&png, &info); }

    static void fail(png_structp /*png*/, png_const_charp message) {
        throw Error(concat("cannot encode a PNG: ", message));
    }

    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore_png_warning);
    png_infop info = png_create_info_struct(png);
};

std::string encode_png(const HostView& pixels) {
    const PngEncoder encoder;
    if (encoder.info == nullptr) {
        throw std::bad_alloc();
    }
    std::string file;
    png_set_write_fn(
        encoder.png, &file,
        [](png_structp png, png_bytep data, std::size_t count) {
            static_cast<std::string*>(png_get_io_ptr(png))
                ->append(reinterpret_cast<const char*>(data), count);
        },
        [](png_structp) {});
    constexpr std::array kinds{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(encoder.png, encoder.info, pixels.extent(1), pixels.extent(0),
                 pixels.dtype() == DType::u16 ? 16 : 8, kinds[pixels.extent(2) - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // The defaults take several times as long.
    png_set_filter(encoder.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(encoder.png, 1);
    png_write_info(encoder.png, encoder.info);
    use_host_byte_order(encoder.png);
    for (std::size_t row = 0; row < pixels.extent(0); ++row) {
        png_write_row(encoder.png, static_cast<png_const_bytep>(pixels.select(0, row).data()));
    }
    png_write_end(encoder.png, nullptr);
    return file;
}

} // namespace

const PictureCodec png_codec{describe_png, decode_png, encode_png};

} // namespace powertrain::io
