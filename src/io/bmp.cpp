#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "io/picture_codec.hpp"
#include "support/arithmetic.hpp"

// BMP has no library of its own, and GDAL refuses the header that today's programs write.
namespace powertrain::io {
namespace {

std::uint32_t little_endian(std::string_view bytes) {
    std::uint32_t value = 0;
    for (std::size_t index = bytes.size(); index-- > 0;) {
        value = value << 8U | static_cast<std::uint8_t>(bytes[index]);
    }
    return value;
}

class BmpDecoder {
public:
    explicit BmpDecoder(PictureBytes& bytes)
        : bytes_(bytes), start_(field(10)), width_(field(18)),
          height_(std::llabs(static_cast<std::int32_t>(field(22)))),
          top_down_(static_cast<std::int32_t>(field(22)) < 0), bits_(field(28, 2)) {
        const std::size_t header = field(14);
        const std::size_t compression = field(30);
        const bool indexed = bits_ == 1 || bits_ == 2 || bits_ == 4 || bits_ == 8;
        const bool masked = (compression == 3 || compression == 6) && (bits_ == 16 || bits_ == 32);
        runs_ = (compression == 1 && bits_ == 8) || (compression == 2 && bits_ == 4);
        if (!runs_ && !masked &&
            (compression != 0 || !(indexed || bits_ == 16 || bits_ == 24 || bits_ == 32))) {
            bytes.fail(concat("a BMP of ", bits_, " bits with compression ", compression,
                              " is not supported"));
        }
        bytes.check_claim(width_, height_, runs_ ? 128 : max_picture_pixels);
        if (start_ + (runs_ ? 0 : (height_ - 1) * row_bytes() + ceil_div(width_ * bits_, 8)) >
            bytes.size()) {
            bytes.fail_as_cut();
        }
        if (indexed) {
            read_palette(14 + header);
        } else if (masked) {
            masks_ = {field(54), field(58), field(62),
                      header >= 56 || compression == 6 ? field(66) : 0};
            channels_ = masks_[3] != 0 ? 4 : 3;
        } else if (bits_ == 16) {
            masks_ = {0x7c00, 0x3e0, 0x1f, 0};
        }
    }

    [[nodiscard]] PictureHeader describe() const { return {{height_, width_, channels_}}; }

    void decode(const MutableHostView& out) const {
        const std::string_view data = bytes_.all().substr(start_);
        const std::string indices = runs_ ? expand_runs(data) : "";
        for (std::size_t y = 0; y < height_; ++y) {
            auto* const row =
                static_cast<std::uint8_t*>(out.select(0, top_down_ ? y : height_ - 1 - y).data());
            if (runs_) {
                look_up(std::string_view(indices).substr(y * width_), 8, row);
            } else if (bits_ <= 8) {
                look_up(data.substr(y * row_bytes()), bits_, row);
            } else {
                unpack(data.substr(y * row_bytes()), row);
            }
        }
    }

private:
    [[nodiscard]] std::uint32_t field(std::size_t position, std::size_t width = 4) const {
        return little_endian(bytes_.copy(position, width));
    }

    [[nodiscard]] std::size_t row_bytes() const { return ceil_div(width_ * bits_, 32) * 4; }

    void read_palette(std::size_t position) {
        const std::size_t most = std::size_t{1} << bits_;
        const std::size_t count = field(46) == 0 ? most : std::min<std::size_t>(field(46), most);
        channels_ = 1;
        for (std::size_t index = 0; index < count; ++index) {
            const std::string bgr = bytes_.copy(position + 4 * index, 3);
            std::copy(bgr.rbegin(), bgr.rend(), palette_[index].begin());
            channels_ = bgr[0] == bgr[1] && bgr[1] == bgr[2] ? channels_ : 3;
        }
    }

    static std::uint8_t index_at(std::string_view packed, std::size_t bits, std::size_t x) {
        const unsigned byte = static_cast<std::uint8_t>(packed[x * bits / 8]);
        return static_cast<std::uint8_t>(byte >> (8 - bits - x * bits % 8) & ((1U << bits) - 1));
    }

    void look_up(std::string_view packed, std::size_t bits, std::uint8_t* out) const {
        for (std::size_t x = 0; x < width_; ++x) {
            out = std::copy_n(palette_[index_at(packed, bits, x)].begin(), channels_, out);
        }
    }

    void unpack(std::string_view packed, std::uint8_t* out) const {
        const std::size_t step = bits_ / 8;
        for (std::size_t channel = 0; channel < channels_; ++channel) {
            const std::uint32_t mask = masks_[channel];
            const int shift = std::countr_zero(mask) % 32;
            const std::uint64_t most = std::max<std::uint32_t>(mask >> shift, 1);
            const bool whole_byte = most == 0xff && shift % 8 == 0 && shift / 8U < step;
            for (std::size_t x = 0; x < width_; ++x) {
                out[x * channels_ + channel] = static_cast<std::uint8_t>(
                    whole_byte ? packed[x * step + shift / 8]
                               : ((little_endian(packed.substr(x * step, step)) & mask) >> shift) *
                                     std::uint64_t{255} / most);
            }
        }
    }

    /// A byte for each pixel. Those that are skipped get the first colour.
    [[nodiscard]] std::string expand_runs(std::string_view data) const {
        std::string indices(width_ * height_, '\0');
        const auto take = [&](std::size_t count) {
            if (data.size() < count) {
                bytes_.fail_as_cut();
            }
            return std::exchange(data, data.substr(count)).substr(0, count);
        };
        for (std::size_t x = 0, y = 0; y < height_;) {
            const std::size_t repeats = little_endian(take(1));
            const std::string_view value = take(1);
            const std::size_t escape = repeats == 0 ? little_endian(value) : SIZE_MAX;
            if (escape == 0) {
                x = 0;
                ++y;
            } else if (escape == 1) {
                break;
            } else if (escape == 2) {
                x += little_endian(take(1));
                y += little_endian(take(1));
            } else {
                const std::size_t count = repeats == 0 ? escape : repeats;
                const auto packed = repeats == 0 ? take(ceil_div(count * bits_, 16) * 2) : value;
                for (std::size_t at = 0; at < count && x < width_; ++at, ++x) {
                    indices[y * width_ + x] = static_cast<char>(
                        index_at(packed, bits_, repeats == 0 ? at : at % (8 / bits_)));
                }
            }
        }
        return indices;
    }

    PictureBytes& bytes_;
    std::size_t start_;
    std::size_t width_;
    std::size_t height_;
    bool top_down_;
    std::size_t bits_;
    bool runs_ = false;
    std::size_t channels_ = 3;
    std::array<std::uint32_t, 4> masks_{0xff0000, 0xff00, 0xff, 0};
    std::array<std::array<std::uint8_t, 3>, 256> palette_{};
};

std::string encode_bmp(const HostView& pixels) {
    const std::size_t channels = pixels.extent(2);
    const bool alpha = channels % 2 == 0;
    const std::size_t step = alpha ? 4 : channels;
    const std::size_t row_bytes = round_up(pixels.extent(1) * step, 4);
    const std::size_t header = alpha ? 108 : 40;
    const std::size_t start = 14 + header + (channels == 1 ? 4 * 256 : 0);
    const std::size_t size = start + pixels.extent(0) * row_bytes;
    require(size <= max_picture_file_bytes, "a BMP holds at most 2 GiB, not ", format_bytes(size));

    std::string file = "BM";
    const auto add = [&](std::initializer_list<std::size_t> fields) {
        for (const std::size_t field : fields) {
            for (unsigned shift = 0; shift < 32; shift += 8) {
                file += static_cast<char>(field >> shift);
            }
        }
    };
    const std::size_t planes_and_bits = 1 | step * 8 << 16U;
    add({size, 0, start, header, pixels.extent(1), pixels.extent(0), planes_and_bits,
         alpha ? 3U : 0U, size - start, 0, 0, 0, 0});
    if (alpha) {
        constexpr std::size_t srgb = 0x73524742;
        add({0xff0000, 0xff00, 0xff, 0xff000000, srgb});
    }
    for (std::size_t grey = 0; channels == 1 && grey < 256; ++grey) {
        add({grey * 0x010101});
    }
    file.resize(size);
    const char* pixel = static_cast<const char*>(pixels.data());
    for (std::size_t y = pixels.extent(0); y-- > 0;) {
        char* out = &file[start + y * row_bytes];
        for (std::size_t x = 0; x < pixels.extent(1); ++x, pixel += channels) {
            for (std::size_t byte = 0; byte < step; ++byte) {
                *out++ = pixel[byte == 3 ? channels - 1 : channels < 3 ? 0 : 2 - byte];
            }
        }
    }
    return file;
}

} // namespace

const PictureCodec bmp_codec{
    [](PictureBytes& bytes) { return BmpDecoder(bytes).describe(); },
    [](PictureBytes& bytes, const MutableHostView& out) { BmpDecoder(bytes).decode(out); },
    encode_bmp};

} // namespace powertrain::io
