#include <powertrain/io/picture.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>

#include "io/picture_formats.hpp"
#include "io/pixel_format.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// A pixel at a time, in tiles that stay in the cache.
template <std::ptrdiff_t Bytes>
void turn_pixels(const HostView& stored, unsigned orientation, const MutableHostView& out) {
    const auto height = static_cast<std::ptrdiff_t>(out.extent(0));
    const auto width = static_cast<std::ptrdiff_t>(out.extent(1));
    const auto row = static_cast<std::ptrdiff_t>(stored.extent(1)) * Bytes;
    const bool transposed = orientation >= 5;
    const bool mirrored = orientation % 4 >= 2;
    const bool upside_down = (orientation - 1) % 4 >= 2;
    const std::ptrdiff_t across = (transposed ? row : Bytes) * (mirrored ? -1 : 1);
    const std::ptrdiff_t down = (transposed ? Bytes : row) * (upside_down ? -1 : 1);
    const std::byte* const corner = static_cast<const std::byte*>(stored.data()) -
                                    (mirrored ? (width - 1) * across : 0) -
                                    (upside_down ? (height - 1) * down : 0);
    auto* const target = static_cast<std::byte*>(out.data());
    const std::ptrdiff_t band = transposed ? 64 : width;
    for (std::ptrdiff_t left = 0; left < width; left += band) {
        const std::ptrdiff_t right = std::min(left + band, width);
        for (std::ptrdiff_t y = 0; y < height; ++y) {
            for (std::ptrdiff_t x = left; x < right; ++x) {
                std::memcpy(target + (y * width + x) * Bytes, corner + y * down + x * across,
                            Bytes);
            }
        }
    }
}

void turn_upright(const HostView& stored, unsigned orientation, const MutableHostView& out) {
    switch (stored.extent(2) * size_of(stored.dtype())) {
    case 1: return turn_pixels<1>(stored, orientation, out);
    case 2: return turn_pixels<2>(stored, orientation, out);
    case 3: return turn_pixels<3>(stored, orientation, out);
    case 4: return turn_pixels<4>(stored, orientation, out);
    case 6: return turn_pixels<6>(stored, orientation, out);
    default: return turn_pixels<8>(stored, orientation, out);
    }
}

/// Holds no file open between describing and decoding, so a batch may have any length.
class LatePicture {
public:
    /// Without `encoded`, the name is a path.
    LatePicture(std::string name, std::optional<std::string_view> encoded)
        : name_(std::move(name)), encoded_(encoded) {
        PictureBytes bytes = open();
        codec_ = picture_kind(picture_format_of(bytes), name_).codec;
        header_ = codec_->describe(bytes);
    }

    [[nodiscard]] DType dtype() const { return header_.dtype; }

    [[nodiscard]] Shape upright() const {
        const Shape& stored = header_.shape;
        return header_.orientation >= 5 ? Shape{stored[1], stored[0], stored[2]} : stored;
    }

    void read(const Shape& origin, const MutableHostView& out) {
        if (out.shape() == upright()) {
            decode(out);
            return;
        }
        // More windows will follow, so the picture is kept.
        std::unique_lock lock(mutex_);
        if (whole_.size() == 0) {
            const HostArray whole(dtype(), upright());
            decode(whole);
            whole_ = whole;
        }
        lock.unlock();
        Reader(whole_).read(origin, out);
    }

private:
    [[nodiscard]] PictureBytes open() const {
        return encoded_ ? PictureBytes(name_, *encoded_) : PictureBytes(name_);
    }

    void decode(const MutableHostView& out) const {
        PictureBytes bytes = open();
        bytes.all();
        if (codec_->describe(bytes) != header_) {
            bytes.fail("has changed while it was read");
        }
        if (header_.orientation == 1) {
            codec_->decode(bytes, out);
            return;
        }
        const HostArray stored(dtype(), header_.shape);
        codec_->decode(bytes, stored);
        turn_upright(stored, header_.orientation, out);
    }

    std::string name_;
    std::optional<std::string_view> encoded_;
    const PictureCodec* codec_ = nullptr;
    PictureHeader header_;
    std::mutex mutex_;
    HostArray whole_;
};

Reader late_reader(const std::string& name, std::optional<std::string_view> encoded) {
    const auto picture = std::make_shared<LatePicture>(name, encoded);
    const Shape shape = picture->upright();
    const Reader reader(
        picture->dtype(), shape,
        [picture](const Shape& origin, const MutableHostView& out) { picture->read(origin, out); },
        {.block = shape});
    return shape[2] == 1 ? reader.reshape({shape[0], shape[1]}) : reader;
}

Reader decoded_as(const Reader& picture, PixelFormat format, const PictureOptions& options) {
    format = options.rgb8 ? PixelFormat{} : format;
    const float grey =
        static_cast<float>(options.background) * (format.dtype == DType::u16 ? 257 : 1);
    return in_format(picture, format,
                     {pixel_format_of(picture).channels % 2 == 0, {grey, grey, grey}});
}

} // namespace

Reader open_picture(const std::filesystem::path& path) {
    return late_reader(path.string(), std::nullopt);
}

HostArray read_picture(const std::filesystem::path& path, const PictureOptions& options) {
    const Reader picture = open_picture(path);
    return decoded_as(picture, pixel_format_of(picture), options).read_all();
}

Reader picture_reader(std::string_view encoded, const PictureOptions& options,
                      const std::string& name) {
    const Reader picture = late_reader(name, encoded);
    return decoded_as(picture, pixel_format_of(picture), options);
}

std::vector<Reader> picture_readers(std::span<const std::string_view> encoded,
                                    const PictureOptions& options) {
    std::vector<Reader> pictures;
    PixelFormat format;
    for (const std::string_view bytes : encoded) {
        pictures.push_back(late_reader(concat("picture ", pictures.size()), bytes));
        const PixelFormat own = pixel_format_of(pictures.back());
        format = pictures.size() == 1 ? own : shared_format(format, own);
    }
    for (Reader& picture : pictures) {
        picture = decoded_as(picture, format, options);
    }
    return pictures;
}

} // namespace powertrain::io
