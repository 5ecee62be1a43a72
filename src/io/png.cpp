#include "io/png.hpp"

#include <array>
#include <cstdint>

#include <zlib.h>

#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

std::string big_endian_32(std::size_t value) {
    return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
            static_cast<char>(value >> 8U), static_cast<char>(value)};
}

void write_png_chunk(OutputFile& file, std::string_view type, std::string_view content) {
    const std::string body = concat(type, content);
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
    file.write(big_endian_32(content.size()) + body + big_endian_32(checksum));
}

/// Each row follows a zero, which says that it is not filtered.
std::string deflated_rows(const HostView& picture) {
    const std::size_t row_bytes = picture.size() / picture.extent(0);
    const HostArray rows = HostArray::zeros(DType::u8, {picture.extent(0), row_bytes + 1});
    copy_into(HostArray::copy_of(picture).reshape({picture.extent(0), row_bytes}),
              rows.slice(1, 1, row_bytes + 1));
    uLongf length = compressBound(rows.bytes());
    std::string deflated(length, '\0');
    if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &length,
                  static_cast<const Bytef*>(rows.data()), rows.bytes(), Z_BEST_SPEED) != Z_OK) {
        throw OutOfMemory("png: out of host memory");
    }
    deflated.resize(length);
    return deflated;
}

} // namespace

void write_png(const std::filesystem::path& path, const HostView& picture) {
    require_dtype("png: the picture", picture, {DType::u8});
    require_not_empty("png: the picture", picture);
    const std::size_t channels = picture.rank() == 3 ? picture.extent(2) : 1;
    require((picture.rank() == 2 || picture.rank() == 3) && channels <= 4 &&
                std::max(picture.extent(0), picture.extent(1)) <= INT32_MAX,
            "png: the picture must be (H, W) or (H, W, 1 to 4), not ", picture.shape());
    constexpr std::array<char, 4> colour_types{0, 4, 2, 6};
    const std::string format{8, colour_types[channels - 1], 0, 0, 0};
    const std::string deflated = deflated_rows(picture);

    OutputFile file(path);
    file.write("\x89PNG\r\n\x1a\n");
    write_png_chunk(file, "IHDR",
                    big_endian_32(picture.extent(1)) + big_endian_32(picture.extent(0)) + format);
    constexpr std::size_t chunk_bytes = std::size_t{1} << 20U;
    for (std::size_t start = 0; start < deflated.size(); start += chunk_bytes) {
        write_png_chunk(file, "IDAT", std::string_view(deflated).substr(start, chunk_bytes));
    }
    write_png_chunk(file, "IEND", "");
    file.commit();
}

} // namespace powertrain::io
