#include "io/picture_header.hpp"

#include <algorithm>
#include <cstdint>

#include <powertrain/error.hpp>

#include "support/text.hpp"

namespace powertrain::io {
namespace {

using namespace std::string_view_literals;

enum class ByteOrder { big, little };

/// The bytes must be there.
std::size_t number_at(std::string_view bytes, std::size_t position, std::size_t width,
                      ByteOrder order = ByteOrder::big) {
    std::size_t value = 0;
    for (std::size_t index = 0; index < width; ++index) {
        const std::size_t next = order == ByteOrder::big ? index : width - 1 - index;
        value = value << 8U | static_cast<std::uint8_t>(bytes[position + next]);
    }
    return value;
}

/// Damaged EXIF data is common and leaves the picture as it is stored.
unsigned exif_orientation(std::string_view exif) {
    constexpr std::size_t entry_bytes = 12;
    constexpr std::size_t orientation_tag = 0x112;
    if (exif.starts_with("Exif\0\0"sv)) {
        exif.remove_prefix(6);
    }
    if (exif.size() < 8) {
        return 1;
    }
    const ByteOrder order = exif.starts_with("II") ? ByteOrder::little : ByteOrder::big;
    const std::size_t directory = number_at(exif, 4, 4, order);
    if (directory + 2 > exif.size()) {
        return 1;
    }
    std::string_view entries =
        exif.substr(directory + 2, number_at(exif, directory, 2, order) * entry_bytes);
    for (; entries.size() >= entry_bytes; entries.remove_prefix(entry_bytes)) {
        if (number_at(entries, 0, 2, order) == orientation_tag) {
            const std::size_t value = number_at(entries, 8, 2, order);
            return value >= 1 && value <= 8 ? static_cast<unsigned>(value) : 1;
        }
    }
    return 1;
}

class PictureParser {
public:
    PictureParser(const std::string& name, std::string_view file) : name_(name), file_(file) {}

    PictureHeader parse() {
        if (file_.starts_with("\x89PNG\r\n\x1a\n")) {
            parse_png();
        } else if (file_.starts_with("\xff\xd8\xff")) {
            parse_jpeg();
        } else if (file_.size() >= 12 && file_.starts_with("RIFF") && part(8, 4) == "WEBP") {
            parse_webp();
        } else {
            fail(file_.empty() ? "the file is empty" : "not a PNG, JPEG or WebP picture");
        }
        return header_;
    }

private:
    [[noreturn]] void fail(const std::string& problem) const { throw FileError(name_, problem); }

    [[nodiscard]] std::string_view part(std::size_t position, std::size_t bytes) const {
        if (position > file_.size() || bytes > file_.size() - position) {
            fail("the picture is cut short");
        }
        return file_.substr(position, bytes);
    }

    void require_bytes(std::string_view block, std::size_t bytes) const {
        if (block.size() < bytes) {
            fail("the picture's header is damaged");
        }
    }

    /// `pixels_per_byte` is the most that the format can pack.
    void check_size(std::size_t pixels_per_byte) const {
        const auto [width, height] = header_.stored;
        const std::string claim = concat("the header claims ", width, 'x', height, " pixels");
        if (width == 0 || height == 0) {
            fail(claim);
        }
        if (width > max_picture_side || height > max_picture_side ||
            width * height > max_picture_pixels) {
            fail(concat(claim, "; the limits are ", max_picture_side, " a side and ",
                        max_picture_pixels, " in all"));
        }
        if (width * height / pixels_per_byte > file_.size()) {
            fail(concat(claim, ", more than the file's ", file_.size(), " bytes can hold"));
        }
    }

    void parse_png() {
        const std::string_view first = part(12, 17);
        if (!first.starts_with("IHDR")) {
            fail("the picture's header is damaged");
        }
        header_.stored = {number_at(first, 4, 4), number_at(first, 8, 4)};
        const std::size_t depth = number_at(first, 12, 1);
        const std::size_t colour_type = number_at(first, 13, 1);
        const bool colour = (colour_type & 2U) != 0;
        header_.dtype = depth == 16 ? DType::u16 : DType::u8;
        header_.channels = (colour ? 3 : 1) + ((colour_type & 4U) != 0 ? 1 : 0);

        constexpr std::size_t deflate_limit = 1032;
        const std::size_t samples = colour_type == 3 ? 1 : header_.channels;
        check_size(deflate_limit * 8 / std::max<std::size_t>(depth * samples, 1) + 1);

        for (std::size_t position = 8;;) {
            const std::size_t length = number_at(part(position, 4), 0, 4);
            const std::string_view chunk = part(position + 4, 4 + length + 4);
            if (chunk.starts_with("IEND")) {
                return;
            }
            if (chunk.starts_with("tRNS") && colour) {
                header_.channels = 4;
            } else if (chunk.starts_with("iCCP")) {
                header_.profile_position = position;
                header_.profile_bytes = 4 + chunk.size();
            } else if (chunk.starts_with("eXIf")) {
                header_.orientation = exif_orientation(chunk.substr(4, length));
            }
            position += 4 + chunk.size();
        }
    }

    void parse_jpeg_frame(std::size_t marker, std::string_view frame) {
        require_bytes(frame, 6);
        if (number_at(frame, 0, 1) != 8) {
            fail(concat("JPEG with ", number_at(frame, 0, 1), " bits a sample is not supported"));
        }
        header_.stored = {number_at(frame, 3, 2), number_at(frame, 1, 2)};
        header_.channels = number_at(frame, 5, 1) == 1 ? 1 : 3;
        // Huffman coding spends at least a bit on each 8x8 block; arithmetic coding has no floor.
        const bool arithmetic = marker >= 0xc9;
        check_size(arithmetic ? max_picture_pixels : 8 * 64);
    }

    void parse_jpeg() {
        constexpr std::size_t end_of_image = 0xd9;
        constexpr std::size_t exif_marker = 0xe1;
        bool seen_exif = false;
        for (std::size_t position = 2;;) {
            position = file_.find('\xff', position);
            const std::size_t marker = number_at(part(position, 2), 1, 1);
            if (marker == end_of_image) {
                break;
            }
            // Stuffed and fill bytes and restart markers have no length.
            if (marker < 0xc0 || marker == 0xff || (marker >= 0xd0 && marker <= 0xd8)) {
                ++position;
                continue;
            }
            const std::size_t length = number_at(part(position + 2, 2), 0, 2);
            const std::string_view segment = part(position + 2, length);
            require_bytes(segment, 2);
            const bool frame = marker <= 0xcf && marker != 0xc4 && marker != 0xc8 && marker != 0xcc;
            if (frame && header_.channels == 0) {
                parse_jpeg_frame(marker, segment.substr(2));
            } else if (marker == exif_marker && !seen_exif && segment.substr(2, 4) == "Exif") {
                header_.orientation = exif_orientation(segment.substr(2));
                seen_exif = true;
            }
            position += 2 + length;
        }
        if (header_.channels == 0) {
            fail("the JPEG holds no picture");
        }
    }

    void parse_webp_frame(std::string_view kind, std::string_view frame) {
        constexpr std::size_t side_mask = 0x3fff;
        if (kind == "VP8L") {
            require_bytes(frame, 5);
            const std::size_t bits = number_at(frame, 1, 4, ByteOrder::little);
            header_.stored = {(bits & side_mask) + 1, (bits >> 14U & side_mask) + 1};
            header_.channels = (bits >> 28U & 1U) != 0 ? 4 : header_.channels;
        } else {
            require_bytes(frame, 10);
            header_.stored = {number_at(frame, 6, 2, ByteOrder::little) & side_mask,
                              number_at(frame, 8, 2, ByteOrder::little) & side_mask};
        }
    }

    void parse_webp() {
        const std::size_t end = 8 + part(8, number_at(file_, 4, 4, ByteOrder::little)).size();
        header_.channels = 3;
        Size canvas;
        for (std::size_t position = 12; position + 8 <= end;) {
            const std::string_view kind = part(position, 4);
            const std::size_t length = number_at(file_, position + 4, 4, ByteOrder::little);
            const std::string_view chunk = part(position + 8, length);
            if (kind == "VP8X") {
                require_bytes(chunk, 10);
                header_.channels = (number_at(chunk, 0, 1) & 0x10U) != 0 ? 4 : 3;
                canvas = {number_at(chunk, 4, 3, ByteOrder::little) + 1,
                          number_at(chunk, 7, 3, ByteOrder::little) + 1};
            } else if (kind == "VP8 " || kind == "VP8L") {
                parse_webp_frame(kind, chunk);
            } else if (kind == "EXIF") {
                header_.orientation = exif_orientation(chunk);
            } else if (kind == "ANIM") {
                fail("animated WebP is not supported");
            }
            position += 8 + length + length % 2;
        }
        if (canvas != Size{} && canvas != header_.stored) {
            fail("the picture's header is damaged");
        }
        check_size(max_picture_pixels);
    }

    const std::string& name_;
    std::string_view file_;
    PictureHeader header_;
};

} // namespace

PictureHeader parse_picture_header(const std::string& name, std::string_view file) {
    return PictureParser(name, file).parse();
}

} // namespace powertrain::io
