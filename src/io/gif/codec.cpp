#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include <gif_lib.h>

#include "io/picture_codec.hpp"

namespace powertrain::io {
namespace {

/// Of the first frame. What that leaves uncovered is transparent.
class GifDecoder {
public:
    explicit GifDecoder(PictureBytes& bytes) : bytes_(bytes) {
        int error = 0;
        gif_.reset(DGifOpen(this, feed, &error));
        if (!gif_) {
            fail(error);
        }
        for (GifRecordType record = next_record(); record != IMAGE_DESC_RECORD_TYPE;
             record = next_record()) {
            if (record != EXTENSION_RECORD_TYPE) {
                bytes_.fail("the GIF holds no picture");
            }
            read_extension();
        }
        check(DGifGetImageDesc(gif_.get()));
        // A code of 12 bits stands for at most 4,096 pixels.
        bytes_.check_claim(gif_->Image.Width, gif_->Image.Height, 4096);
    }

    [[nodiscard]] PictureHeader describe() const {
        const GifImageDesc& frame = gif_->Image;
        const int width = std::max(gif_->SWidth, frame.Left + frame.Width);
        const int height = std::max(gif_->SHeight, frame.Top + frame.Height);
        bytes_.check_claim(width, height, max_picture_pixels);
        const bool opaque =
            transparent_ == NO_TRANSPARENT_COLOR && frame.Width == width && frame.Height == height;
        return {{height, width, opaque ? 3 : 4}};
    }

    void decode(const MutableHostView& out) {
        const GifImageDesc& frame = gif_->Image;
        std::memset(out.data(), 0, out.bytes());
        const MutableHostView columns = out.slice(1, frame.Left, frame.Left + frame.Width);
        const auto read_rows = [&](int first, int step) {
            for (int row = first; row < frame.Height; row += step) {
                read_row(columns.select(0, frame.Top + row));
            }
        };
        read_rows(0, frame.Interlace ? 8 : 1);
        for (int step = 8; frame.Interlace && step > 1; step /= 2) {
            read_rows(step / 2, step);
        }
    }

private:
    struct Close {
        void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
    };

    static int feed(GifFileType* gif, GifByteType* out, int count) {
        GifDecoder& self = *static_cast<GifDecoder*>(gif->UserData);
        const std::size_t given = self.bytes_.first(self.position_ + count)
                                      .copy(reinterpret_cast<char*>(out), count, self.position_);
        self.position_ += given;
        return static_cast<int>(given);
    }

    [[noreturn]] void fail(int error) const {
        if (position_ == bytes_.size()) {
            bytes_.fail_as_cut();
        }
        const char* const message = GifErrorString(error);
        bytes_.fail_as_damaged(message != nullptr ? message : "giflib cannot decode it");
    }

    void check(int status) const {
        if (status == GIF_ERROR) {
            fail(gif_->Error);
        }
    }

    GifRecordType next_record() {
        GifRecordType record = UNDEFINED_RECORD_TYPE;
        check(DGifGetRecordType(gif_.get(), &record));
        return record;
    }

    void read_extension() {
        int code = 0;
        GifByteType* block = nullptr;
        check(DGifGetExtension(gif_.get(), &code, &block));
        GraphicsControlBlock control{};
        if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
            DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
            transparent_ = control.TransparentColor;
        }
        while (block != nullptr) {
            check(DGifGetExtensionNext(gif_.get(), &block));
        }
    }

    void read_row(const MutableHostView& row) {
        const ColorMapObject* const palette =
            gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
        indices_.resize(row.extent(0));
        check(DGifGetLine(gif_.get(), indices_.data(), static_cast<int>(indices_.size())));
        auto* pixel = static_cast<std::uint8_t*>(row.data());
        for (const GifPixelType index : indices_) {
            const GifColorType colour = palette == nullptr ? GifColorType{index, index, index}
                                        : index < palette->ColorCount ? palette->Colors[index]
                                                                      : GifColorType{};
            *pixel++ = colour.Red;
            *pixel++ = colour.Green;
            *pixel++ = colour.Blue;
            if (row.extent(1) == 4) {
                *pixel++ = index == transparent_ ? 0 : UINT8_MAX;
            }
        }
    }

    PictureBytes& bytes_;
    std::size_t position_ = 0;
    int transparent_ = NO_TRANSPARENT_COLOR;
    std::vector<GifPixelType> indices_;
    std::unique_ptr<GifFileType, Close> gif_;
};

} // namespace

const PictureCodec gif_codec{
    [](PictureBytes& bytes) { return GifDecoder(bytes).describe(); },
    [](PictureBytes& bytes, const MutableHostView& out) { GifDecoder(bytes).decode(out); },
    nullptr};

} // namespace powertrain::io
