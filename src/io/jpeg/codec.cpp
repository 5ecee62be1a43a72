#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <jpeglib.h>
// After jpeglib.h, on which it depends.
#include <jerror.h>

#include <powertrain/error.hpp>

#include "io/picture_codec.hpp"
#include "support/text.hpp"

// libjpeg's error handlers may not return, so they throw through it.
namespace powertrain::io {
namespace {

std::string jpeg_message(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    return text.data();
}

/// As Pillow converts it. Adobe's files, which are all that there are, store the inks inverted.
void inks_to_rgb(const JSAMPLE* inks, JSAMPLE* rgb, std::size_t pixels) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel, inks += 4, rgb += 3) {
        for (std::size_t channel = 0; channel < 3; ++channel) {
            rgb[channel] = static_cast<JSAMPLE>((inks[channel] * inks[3] + 127) / 255);
        }
    }
}

class JpegDecoder {
public:
    explicit JpegDecoder(PictureBytes& bytes) : bytes_(bytes) {
        jpeg_.err = jpeg_std_error(&errors_);
        jpeg_.client_data = this;
        errors_.error_exit = [](j_common_ptr jpeg) { of(jpeg).fail(jpeg_message(jpeg)); };
        errors_.emit_message = [](j_common_ptr jpeg, int level) {
            if (level < 0 && of(jpeg).warning_means_damage()) {
                of(jpeg).fail(jpeg_message(jpeg));
            }
        };
        jpeg_create_decompress(&jpeg_);
        source_.init_source = source_.term_source = [](j_decompress_ptr) {};
        source_.fill_input_buffer = [](j_decompress_ptr jpeg) -> boolean {
            of(jpeg).feed_from(of(jpeg).fed_);
            return TRUE;
        };
        source_.skip_input_data = [](j_decompress_ptr jpeg, long count) {
            of(jpeg).feed_from(of(jpeg).position() + static_cast<std::size_t>(std::max(count, 0L)));
        };
        source_.resync_to_restart = jpeg_resync_to_restart;
        jpeg_.src = &source_;
        // Each scan of a progressive file takes a pass over the picture, however short it is.
        progress_.progress_monitor = [](j_common_ptr jpeg) {
            if (of(jpeg).jpeg_.input_scan_number > 500) {
                of(jpeg).bytes_.fail("the JPEG has more than the limit of 500 scans");
            }
        };
        jpeg_.progress = &progress_;
    }
    JpegDecoder(const JpegDecoder&) = delete;
    JpegDecoder& operator=(const JpegDecoder&) = delete;
    ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

    PictureHeader describe() {
        jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);
        jpeg_read_header(&jpeg_, TRUE);
        if (jpeg_.data_precision != 8 || jpeg_.out_color_space == JCS_UNKNOWN) {
            bytes_.fail(concat("a JPEG with ", jpeg_.num_components, " channels of ",
                               jpeg_.data_precision, " bits is not supported"));
        }
        // Huffman coding spends at least a bit on each 8x8 block; arithmetic coding has no floor.
        bytes_.check_claim(jpeg_.image_width, jpeg_.image_height,
                           jpeg_.arith_code != 0 ? max_picture_pixels : 8 * 64);
        PictureHeader header{
            {jpeg_.image_height, jpeg_.image_width, jpeg_.num_components == 1 ? 1 : 3}};
        for (auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
            const std::string_view segment(reinterpret_cast<const char*>(marker->data),
                                           marker->data_length);
            if (segment.starts_with("Exif")) {
                header.orientation = exif_orientation(segment);
                break;
            }
        }
        // An unfinished download is the commonest damage. Phones add data after the end.
        constexpr std::string_view end = "\xff\xd9";
        if (bytes_.copy(bytes_.size() - end.size(), end.size()) != end &&
            bytes_.all().find(end, position()) == std::string_view::npos) {
            bytes_.fail_as_cut();
        }
        return header;
    }

    void decode(const MutableHostView& out) {
        jpeg_read_header(&jpeg_, TRUE);
        jpeg_start_decompress(&jpeg_);
        const std::size_t width = out.extent(1);
        std::vector<JSAMPLE> inks(jpeg_.output_components == 4 ? 4 * width : 0);
        auto* row = static_cast<JSAMPLE*>(out.data());
        for (; jpeg_.output_scanline < jpeg_.output_height; row += width * out.extent(2)) {
            JSAMPLE* target = inks.empty() ? row : inks.data();
            jpeg_read_scanlines(&jpeg_, &target, 1);
            inks_to_rgb(inks.data(), row, inks.size() / 4);
        }
        jpeg_finish_decompress(&jpeg_);
    }

private:
    template <class Jpeg> static JpegDecoder& of(Jpeg* jpeg) {
        return *static_cast<JpegDecoder*>(jpeg->client_data);
    }

    [[nodiscard]] std::size_t position() const { return fed_ - source_.bytes_in_buffer; }

    void feed_from(std::size_t position) {
        const std::string_view loaded = bytes_.first(position + 1);
        if (loaded.size() <= position) {
            bytes_.fail_as_cut();
        }
        source_.next_input_byte = reinterpret_cast<const JOCTET*>(loaded.data()) + position;
        source_.bytes_in_buffer = loaded.size() - position;
        fed_ = loaded.size();
    }

    [[noreturn]] void fail(const std::string& message) const {
        switch (errors_.msg_code) {
        case JERR_OUT_OF_MEMORY: throw std::bad_alloc();
        case JERR_BAD_PRECISION:
        case JERR_SOF_UNSUPPORTED: bytes_.fail(message);
        default: bytes_.fail_as_damaged(message);
        }
    }

    /// libjpeg warns and goes on, both where pixels are lost and where an encoder was only sloppy.
    [[nodiscard]] bool warning_means_damage() const {
        switch (errors_.msg_code) {
        case JWRN_ADOBE_XFORM:
        case JWRN_JFIF_MAJOR:
        case JWRN_NOT_SEQUENTIAL: return false;
        case JWRN_EXTRANEOUS_DATA: return jpeg_.input_scan_number > 0 && !passed_padding();
        default: return true;
        }
    }

    /// Bytes left over after a scan mean that it was misread, unless they are a camera's padding.
    [[nodiscard]] bool passed_padding() const {
        const auto count = std::min<std::size_t>(errors_.msg_parm.i[0], position());
        const int marker = errors_.msg_parm.i[1];
        return (count < 8 && marker >= JPEG_RST0 && marker < JPEG_RST0 + 8) ||
               bytes_.copy(position() - count, count) == std::string(count, '\0');
    }

    PictureBytes& bytes_;
    std::size_t fed_ = 0;
    jpeg_error_mgr errors_{};
    jpeg_source_mgr source_{};
    jpeg_progress_mgr progress_{};
    jpeg_decompress_struct jpeg_{};
};

struct JpegEncoder {
    JpegEncoder() {
        jpeg.err = jpeg_std_error(&errors);
        errors.error_exit = [](j_common_ptr failed) {
            throw Error("cannot encode a JPEG: " + jpeg_message(failed));
        };
        jpeg_create_compress(&jpeg);
    }
    JpegEncoder(const JpegEncoder&) = delete;
    JpegEncoder& operator=(const JpegEncoder&) = delete;
    ~JpegEncoder() { jpeg_destroy_compress(&jpeg); }

    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{};
};

/// Not jpeg_mem_dest, whose buffer comes from a heap that on Windows is not ours to free.
struct JpegBytes : jpeg_destination_mgr {
    JpegBytes()
        : jpeg_destination_mgr{nullptr, 0, [](j_compress_ptr jpeg) { grow(jpeg); }, grow, cut} {}

    static boolean grow(j_compress_ptr jpeg) {
        auto& self = static_cast<JpegBytes&>(*jpeg->dest);
        const std::size_t used = self.bytes.size();
        self.bytes.resize(std::max<std::size_t>(2 * used, 1U << 16U));
        self.next_output_byte = reinterpret_cast<JOCTET*>(self.bytes.data() + used);
        self.free_in_buffer = self.bytes.size() - used;
        return TRUE;
    }

    static void cut(j_compress_ptr jpeg) {
        auto& self = static_cast<JpegBytes&>(*jpeg->dest);
        self.bytes.resize(self.bytes.size() - self.free_in_buffer);
    }

    std::string bytes;
};

std::string encode_jpeg(const HostView& pixels) {
    JpegEncoder encoder;
    jpeg_compress_struct& jpeg = encoder.jpeg;
    JpegBytes encoded;
    jpeg.dest = &encoded;
    jpeg.image_width = pixels.extent(1);
    jpeg.image_height = pixels.extent(0);
    jpeg.input_components = static_cast<int>(pixels.extent(2));
    jpeg.in_color_space = pixels.extent(2) == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 95, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < jpeg.image_height) {
        auto* row =
            static_cast<JSAMPLE*>(const_cast<void*>(pixels.select(0, jpeg.next_scanline).data()));
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    return std::move(encoded.bytes);
}

} // namespace

const PictureCodec jpeg_codec{
    [](PictureBytes& bytes) { return JpegDecoder(bytes).describe(); },
    [](PictureBytes& bytes, const MutableHostView& out) { JpegDecoder(bytes).decode(out); },
    encode_jpeg};

} // namespace powertrain::io
