#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include <powertrain/host_array.hpp>

#include "io/gdal/tiff_directory.hpp"

namespace powertrain::io::gdal {

/// Where a tile or a strip lies in a file. One that was never written has no bytes.
struct StoredBlock {
    std::uint64_t position = 0;
    std::uint64_t bytes = 0;
};

/// The tags and the undecoded blocks of a TIFF's first page. Several threads may read at once.
class StoredTiff {
public:
    /// A file, or a name in one of GDAL's virtual file systems.
    explicit StoredTiff(const std::filesystem::path& path);

    [[nodiscard]] const TiffDirectory& page() const noexcept { return page_; }
    [[nodiscard]] bool is_big() const noexcept { return big_; }
    [[nodiscard]] bool is_swapped() const noexcept { return swapped_; }
    [[nodiscard]] bool has_overviews() const noexcept { return overviews_; }
    /// Images that are neither its overviews nor its masks.
    [[nodiscard]] bool has_more_pages() const noexcept { return more_pages_; }

    /// Empty unless the page's tables are whole and point into the file.
    [[nodiscard]] std::span<const StoredBlock> blocks() const noexcept { return blocks_; }
    void read_block(const StoredBlock& block, void* data) const {
        read_at_(block.position, data, block.bytes);
    }

    /// The size of a pixel if a file on disk holds them all just as memory does, else 0.
    [[nodiscard]] std::size_t plain_pixel_bytes() const noexcept { return plain_pixel_bytes_; }
    /// For such a file: a window of (rows, columns, all bands) into dense rows.
    void read_plain(const Shape& origin, const MutableHostView& out) const;

private:
    void find_blocks(std::uint64_t file_size);
    [[nodiscard]] std::size_t find_plain_pixel_bytes() const;

    TiffParser::ReadAt read_at_;
    TiffDirectory page_;
    bool big_ = false;
    bool swapped_ = false;
    bool overviews_ = false;
    bool more_pages_ = false;
    std::size_t block_width_ = 0;
    std::size_t block_height_ = 0;
    std::size_t blocks_across_ = 0;
    std::vector<StoredBlock> blocks_;
    std::size_t plain_pixel_bytes_ = 0;
};

} // namespace powertrain::io::gdal
