#include "io/gdal/stored_tiff.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "io/gdal/dataset.hpp"
#include "io/gdal/raster_api.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"

namespace powertrain::io::gdal {
namespace {

struct OpenFile {
    std::uint64_t size;
    TiffParser::ReadAt read_at;
};

OpenFile open_on_disk(const std::filesystem::path& path) {
    const auto file = std::make_shared<const InputFile>(path);
    return {file->size(), [file](std::uint64_t position, void* data, std::size_t bytes) {
                file->read_at(position, data, bytes);
            }};
}

OpenFile open_virtual(const std::string& name) {
    const ErrorTrap opening(name);
    VSIStatBufL status{};
    VSILFILE* const opened =
        VSIStatL(name.c_str(), &status) == 0 ? VSIFOpenL(name.c_str(), "rb") : nullptr;
    opening.check(opened != nullptr, "cannot read");
    const std::shared_ptr<VSILFILE> file(opened, [](VSILFILE* own) { VSIFCloseL(own); });
    return {static_cast<std::uint64_t>(status.st_size),
            [name, file, mutex = std::make_shared<std::mutex>()](std::uint64_t position, void* data,
                                                                 std::size_t bytes) {
                const std::lock_guard lock(*mutex);
                const ErrorTrap trap(name);
                trap.check(VSIFSeekL(file.get(), position, SEEK_SET) == 0 &&
                               VSIFReadL(data, 1, bytes, file.get()) == bytes,
                           "cannot read");
            }};
}

/// ImageJ and tifffile give a large stack one directory, and tell its length in the description.
bool hides_frames(const TiffDirectory& page, std::uint64_t page_bytes, std::uint64_t file_size) {
    const auto description = page.fields.find(TiffTag::description);
    const std::string text = description != page.fields.end() ? description->second.values : "";
    return file_size >= 2 * page_bytes && page.number(TiffTag::compression, 1) == 1 &&
           ((text.starts_with("ImageJ=") && text.find("\nimages=") != std::string::npos &&
             text.find("\nimages=1\n") == std::string::npos) ||
            text.find("\"truncated\": true") != std::string::npos);
}

} // namespace

StoredTiff::StoredTiff(const std::filesystem::path& path) {
    std::error_code ignored;
    const bool on_disk = exists(path, ignored);
    const OpenFile file = on_disk ? open_on_disk(path) : open_virtual(path.string());
    read_at_ = file.read_at;
    TiffParser parser(path.string(), file.size, read_at_);
    big_ = parser.is_big();
    swapped_ = parser.is_swapped();
    page_ = parser.next();
    find_blocks(file.size);
    plain_pixel_bytes_ = on_disk ? find_plain_pixel_bytes() : 0;

    std::uint64_t page_bytes = 0;
    for (const StoredBlock& block : blocks_) {
        page_bytes += block.bytes;
    }
    more_pages_ = hides_frames(page_, page_bytes, file.size);
    constexpr std::uint64_t reduced = 1;
    constexpr std::uint64_t mask = 4;
    // No raster has more overviews and masks than this.
    for (int seen = 0; seen < 256 && !more_pages_ && !parser.at_end(); ++seen) {
        const std::uint64_t kind = parser.next().number(TiffTag::subfile_type);
        overviews_ |= (kind & (reduced | mask)) == reduced;
        more_pages_ = (kind & (reduced | mask)) == 0;
    }
}

void StoredTiff::find_blocks(std::uint64_t file_size) {
    const std::uint64_t width = page_.number(TiffTag::width);
    const std::uint64_t height = page_.number(TiffTag::height);
    block_width_ = page_.number(TiffTag::tile_width, width);
    block_height_ = page_.number(TiffTag::tile_height,
                                 std::min(page_.number(TiffTag::strip_height, height), height));
    if (block_width_ == 0 || block_height_ == 0) {
        return;
    }
    blocks_across_ = ceil_div(width, block_width_);
    const std::uint64_t planes =
        page_.number(TiffTag::planar) == 2 ? page_.number(TiffTag::samples, 1) : 1;
    const std::vector<std::uint64_t> offsets = page_.numbers(page_.offsets_tag());
    const std::vector<std::uint64_t> sizes = page_.numbers(page_.bytes_tag());
    if (offsets.size() != planes * blocks_across_ * ceil_div(height, block_height_) ||
        sizes.size() != offsets.size()) {
        return;
    }
    for (std::size_t index = 0; index < offsets.size(); ++index) {
        if (offsets[index] > file_size || sizes[index] > file_size - offsets[index]) {
            blocks_.clear();
            return;
        }
        blocks_.push_back({offsets[index], offsets[index] > 0 ? sizes[index] : 0});
    }
}

std::size_t StoredTiff::find_plain_pixel_bytes() const {
    const std::uint64_t bits = page_.number(TiffTag::bits, 1);
    const std::uint64_t samples = page_.number(TiffTag::samples, 1);
    if (blocks_.empty() || page_.number(TiffTag::compression, 1) != 1 || bits % 8 != 0 ||
        (swapped_ && bits > 8) || page_.number(TiffTag::fill_order, 1) != 1 ||
        (samples > 1 && page_.number(TiffTag::planar) == 2)) {
        return 0;
    }
    const std::size_t pixel = samples * bits / 8;
    const std::uint64_t height = page_.number(TiffTag::height);
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
        const std::size_t top = index / blocks_across_ * block_height_;
        if (blocks_[index].bytes <
            std::min<std::uint64_t>(block_height_, height - top) * block_width_ * pixel) {
            return 0;
        }
    }
    return pixel;
}

void StoredTiff::read_plain(const Shape& origin, const MutableHostView& out) const {
    // A row this long is worth a call of its own.
    constexpr std::size_t long_row = 4096;
    const std::size_t pitch = block_width_ * plain_pixel_bytes_;
    const std::ptrdiff_t out_pitch =
        out.stride(0) * static_cast<std::ptrdiff_t>(size_of(out.dtype()));
    std::vector<char> gathered;
    for (std::size_t y = 0, rows = 0; y < out.extent(0); y += rows) {
        const std::size_t top = origin[0] + y;
        rows = std::min(out.extent(0) - y, block_height_ - top % block_height_);
        for (std::size_t x = 0, columns = 0; x < out.extent(1); x += columns) {
            const std::size_t left = origin[1] + x;
            columns = std::min(out.extent(1) - x, block_width_ - left % block_width_);
            const std::size_t run = columns * plain_pixel_bytes_;
            const std::uint64_t from =
                blocks_[top / block_height_ * blocks_across_ + left / block_width_].position +
                top % block_height_ * pitch + left % block_width_ * plain_pixel_bytes_;
            char* to = static_cast<char*>(out.data()) + static_cast<std::ptrdiff_t>(y) * out_pitch +
                       x * plain_pixel_bytes_;
            if (run == pitch && out_pitch == static_cast<std::ptrdiff_t>(pitch)) {
                read_at_(from, to, rows * pitch);
            } else if (rows == 1 || pitch >= long_row) {
                for (std::size_t row = 0; row < rows; ++row, to += out_pitch) {
                    read_at_(from + row * pitch, to, run);
                }
            } else {
                gathered.resize((rows - 1) * pitch + run);
                read_at_(from, gathered.data(), gathered.size());
                for (std::size_t row = 0; row < rows; ++row, to += out_pitch) {
                    std::memcpy(to, gathered.data() + row * pitch, run);
                }
            }
        }
    }
}

} // namespace powertrain::io::gdal
