#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include <powertrain/error.hpp>

#include "io/frame_stack.hpp"
#include "io/tiff/file.hpp"
#include "io/tiff/stack.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"
#include "support/parallel.hpp"
#include "support/sections.hpp"

namespace powertrain::io::tiff {
namespace {

/// Opening a page takes about as long as reading this many bytes of it.
constexpr std::size_t opening_bytes = std::size_t{64} << 10U;
constexpr std::size_t largest_block_bytes = std::size_t{1} << 32U;

struct Page {
    /// For messages.
    std::string name;
    std::filesystem::path file;
    /// Of its directory. Seeking a page by number would walk through all before it.
    std::uint64_t offset;
    ArrayLayout layout;
    std::size_t bits;
    /// A strip or a tile.
    Shape block;

    [[nodiscard]] std::string summary() const {
        return concat(layout.extent(1), 'x', layout.extent(0), ' ', layout.dtype());
    }
};

DType sample_type(const std::string& name, unsigned format, std::size_t bits) {
    const bool whole = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    const std::size_t size = bits <= 8 ? 0 : (bits <= 16 ? 1 : (bits <= 32 ? 2 : 3));
    if (format == SAMPLEFORMAT_IEEEFP && whole && bits > 8) {
        return std::array{DType::f16, DType::f32, DType::f64}[size - 1];
    }
    if (format == SAMPLEFORMAT_INT && whole) {
        return std::array{DType::i8, DType::i16, DType::i32, DType::i64}[size];
    }
    if (format == SAMPLEFORMAT_UINT && (whole || (bits > 0 && bits < 16))) {
        return std::array{DType::u8, DType::u16, DType::u32, DType::u64}[size];
    }
    throw FileError(name, concat("has samples of ", bits, " bits in TIFF's format ", format,
                                 ", which are not supported"));
}

Page describe_page(const File& file, const std::filesystem::path& path) {
    const std::string name = path.string();
    if (const auto bands = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL); bands != 1) {
        throw FileError(name, concat("has ", bands, " bands, but a frame has one"));
    }
    const auto extent = [&](std::uint32_t tag) { return file.field<std::uint32_t>(tag); };
    const Shape shape{extent(TIFFTAG_IMAGELENGTH), extent(TIFFTAG_IMAGEWIDTH)};
    const Shape block =
        TIFFIsTiled(file) != 0
            ? Shape{extent(TIFFTAG_TILELENGTH), extent(TIFFTAG_TILEWIDTH)}
            : Shape{std::min<std::size_t>(extent(TIFFTAG_ROWSPERSTRIP), shape[0]), shape[1]};
    const std::size_t bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const DType dtype = sample_type(name, file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), bits);
    if (block.size() == 0 || block.size() > largest_block_bytes / size_of(dtype)) {
        throw FileError(name, concat("its strips or tiles of ", block, " are empty or over 4 GiB"));
    }
    return {name, std::filesystem::absolute(path), TIFFCurrentDirOffset(file), {dtype, shape}, bits,
            block};
}

/// ImageJ saves a stack of over 4 GiB with a directory for the first frame only.
void refuse_hidden_frames(const std::string& name, const std::string& description) {
    for (const std::string_view line : split(description, '\n')) {
        if (line.starts_with("images=") && parse_integer(line.substr(7)) > 1) {
            throw FileError(
                name, concat("is an ImageJ stack of ", line.substr(7),
                             " frames with only one TIFF page: save it as an image sequence"));
        }
    }
}

std::vector<Page> pages_of(const std::filesystem::path& path) {
    const InputFile readable(path); // Its errors are plainer than libtiff's.
    const File file(path, path.string(), "rm");
    const std::string description = file.text(TIFFTAG_IMAGEDESCRIPTION);
    std::vector<Page> pages;
    for (;;) {
        const auto kind = file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
        if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
            pages.push_back(describe_page(file, path));
        }
        if (TIFFLastDirectory(file) != 0) {
            break;
        }
        file.check(TIFFReadDirectory(file) != 0, "is cut short or damaged");
    }
    // libtiff takes a link to the next page that lies past the end for no link.
    const bool big = TIFFIsBigTIFF(file) != 0;
    std::uint16_t entries = 0;
    readable.read_at(TIFFCurrentDirOffset(file) + (big && TIFFIsBigEndian(file) != 0 ? 6 : 0),
                     &entries, sizeof entries);
    if (TIFFIsByteSwapped(file) != 0) {
        TIFFSwabShort(&entries);
    }
    const std::uint64_t directory = big ? 16 + 20 * entries : 6 + 12 * entries;
    file.check(TIFFCurrentDirOffset(file) + directory <= readable.size(), "is cut short");
    file.check(!pages.empty(), "has no pages");
    if (pages.size() == 1) {
        refuse_hidden_frames(path.string(), description);
    }
    for (std::size_t index = 0; pages.size() > 1 && index < pages.size(); ++index) {
        pages[index].name += concat(", page ", index + 1);
    }
    return pages;
}

/// Rows of samples under 16 bits, which start on a byte and have their highest bits first.
HostArray widened_samples(const Page& page, const HostView& packed, const Shape& shape) {
    const HostArray wide = HostArray::zeros(DType::u16, shape);
    const auto bytes = packed.values<std::uint8_t>();
    auto sample = wide.values<std::uint16_t>().begin();
    for (std::size_t row = 0, next = 0; row < shape[0]; ++row) {
        std::uint32_t held = 0;
        for (std::size_t column = 0, count = 0; column < shape[1]; ++column) {
            for (; count < page.bits; count += 8) {
                held = held << 8U | bytes[next++];
            }
            count -= page.bits;
            *sample++ = static_cast<std::uint16_t>(held >> count & ((1U << page.bits) - 1));
        }
    }
    return HostArray::copy_of(wide, page.layout.dtype());
}

void read_page(const Page& page, const Shape& origin, const MutableHostView& out) {
    const File file(page.file, page.name, "rmhO");
    file.check(TIFFSetSubDirectory(file, page.offset) != 0, "cannot read");
    const bool tiled = TIFFIsTiled(file) != 0;
    const std::size_t row_bytes = ceil_div(page.block[1] * page.bits, 8);
    const HostArray buffer(DType::u8, {page.block[0] * row_bytes});
    for (const Section& part :
         cut_into_sections(out.shape(), {.grain = page.block, .phase = origin})) {
        const Shape first{origin[0] + part.origin[0], origin[1] + part.origin[1]};
        const Section inside{{first[0] % page.block[0], first[1] % page.block[1]}, part.shape};
        const Shape stored{tiled ? page.block[0] : inside.origin[0] + part.shape[0], page.block[1]};
        const auto index = static_cast<std::uint32_t>(
            first[0] / page.block[0] * ceil_div(page.layout.extent(1), page.block[1]) +
            first[1] / page.block[1]);
        // Some of libtiff's decoders cannot stop within a strip.
        const std::size_t rows =
            tiled ? page.block[0]
                  : std::min(page.block[0], page.layout.extent(0) - first[0] + inside.origin[0]);
        const auto bytes = static_cast<tmsize_t>(rows * row_bytes);
        const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        file.check(TIFFGetStrileByteCount(file, index) > 0 &&
                       read(file, index, buffer.data(), bytes) == bytes,
                   "is cut short or damaged");
        const HostArray wide =
            page.bits % 8 == 0 ? HostArray() : widened_samples(page, buffer, stored);
        const HostView block(wide.size() > 0 ? wide.data() : buffer.data(), {out.dtype(), stored});
        copy_into(section_of(block, inside), section_of(out, part));
    }
}

} // namespace

Reader read_pages(const std::string& name, const std::vector<std::filesystem::path>& files) {
    std::vector<std::vector<Page>> by_file(files.size());
    parallel_for(files.size(), [&](std::size_t index) { by_file[index] = pages_of(files[index]); });
    const auto pages = std::make_shared<std::vector<Page>>();
    const Page first = by_file.front().front();
    std::size_t rows_at_once =
        opening_bytes / (first.layout.extent(1) * size_of(first.layout.dtype()));
    for (std::vector<Page>& of_file : by_file) {
        for (Page& page : of_file) {
            if (page.summary() != first.summary()) {
                throw FileError(page.name, concat("is ", page.summary(),
                                                  ", but the first frame is ", first.summary()));
            }
            rows_at_once = std::max(rows_at_once, page.block[0]);
            pages->push_back(std::move(page));
        }
    }
    const auto read = [pages](const Shape& origin, const MutableHostView& out) {
        parallel_for(out.extent(0), [&](std::size_t index) {
            read_page((*pages)[origin[0] + index], {origin[1], origin[2]}, out.select(0, index));
        });
    };
    const Shape& frame = first.layout.shape();
    const Reader stack(first.layout.dtype(), {pages->size(), frame[0], frame[1]}, read,
                       {.block = {1, rows_at_once, frame[1]}});
    as_frame_stack(name, stack);
    return pages->size() == 1 ? stack.reshape(frame) : stack;
}

} // namespace powertrain::io::tiff
