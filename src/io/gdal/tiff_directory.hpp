#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

// A TIFF's directories as plain data. GDAL and libtiff drop the tags that they do not know, and
// take tiles from one thread in one order; with these, a file is put together from its parts.
namespace powertrain::io::gdal {

/// Those that we look at.
enum class TiffTag : std::uint16_t {
    subfile_type = 254,
    width = 256,
    height = 257,
    bits = 258,
    compression = 259,
    photometric = 262,
    fill_order = 266,
    description = 270,
    strip_offsets = 273,
    orientation = 274,
    samples = 277,
    strip_height = 278,
    strip_bytes = 279,
    planar = 284,
    predictor = 317,
    palette = 320,
    tile_width = 322,
    tile_height = 323,
    tile_offsets = 324,
    tile_bytes = 325,
    sub_images = 330,
    extra_samples = 338,
    sample_format = 339,
    nodata = 42113,
};

struct TiffDirectory;

struct TiffField {
    std::uint16_t type = 0;
    /// In this machine's byte order.
    std::string values{};
    /// Set in place of the two for a field that points to a directory, such as EXIF's.
    std::shared_ptr<const TiffDirectory> child{};
};

struct TiffDirectory {
    std::map<TiffTag, TiffField> fields{};

    [[nodiscard]] bool has(TiffTag tag) const { return fields.contains(tag); }
    /// Empty unless the field holds unsigned integers.
    [[nodiscard]] std::vector<std::uint64_t> numbers(TiffTag tag) const;
    /// The first of those.
    [[nodiscard]] std::uint64_t number(TiffTag tag, std::uint64_t otherwise = 0) const;
    /// As integers of `bytes` each: 2, 4 or 8.
    void set(TiffTag tag, std::span<const std::uint64_t> numbers, std::size_t bytes);
    void set(TiffTag tag, std::uint64_t number) { set(tag, {&number, 1}, 4); }

    [[nodiscard]] TiffTag offsets_tag() const {
        return has(TiffTag::tile_offsets) ? TiffTag::tile_offsets : TiffTag::strip_offsets;
    }
    [[nodiscard]] TiffTag bytes_tag() const {
        return has(TiffTag::tile_bytes) ? TiffTag::tile_bytes : TiffTag::strip_bytes;
    }
};

/// Walks along a file's chain of directories. Damage is a FileError about `name`.
class TiffParser {
public:
    using ReadAt = std::function<void(std::uint64_t position, void* data, std::size_t bytes)>;

    TiffParser(std::string name, std::uint64_t size, ReadAt read_at);

    [[nodiscard]] bool is_big() const noexcept { return word_ == 8; }
    /// Its byte order is not this machine's.
    [[nodiscard]] bool is_swapped() const noexcept { return swapped_; }
    [[nodiscard]] bool at_end() const noexcept { return next_ == 0 || next_ >= size_; }
    TiffDirectory next();

private:
    std::string read(std::uint64_t position, std::uint64_t bytes);
    [[nodiscard]] std::uint64_t integer(std::string_view bytes) const;
    TiffDirectory directory_at(std::uint64_t position, int depth);

    std::string name_;
    std::uint64_t size_;
    ReadAt read_at_;
    /// What may still be read, which ends a chain that runs in a circle.
    std::uint64_t allowance_;
    bool swapped_ = false;
    std::size_t word_ = 4;
    std::uint64_t next_ = 0;
};

/// A file's first bytes: its header, `preamble`, the chain of directories, and last the tables of
/// blocks, so that a reader's first request holds all else. The length depends on no value.
std::string format_tiff_head(std::span<const TiffDirectory> chain, bool big,
                             std::string_view preamble);

} // namespace powertrain::io::gdal
