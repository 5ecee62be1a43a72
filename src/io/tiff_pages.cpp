#include "io/tiff_pages.hpp"

#include <unordered_set>

#include <powertrain/error.hpp>

#include "support/text.hpp"

namespace powertrain::io {

std::vector<TiffPage>
tiff_pages(const std::string& name, std::uint64_t file_bytes,
           FunctionRef<void(std::uint64_t position, void* data, std::size_t bytes)> read) {
    constexpr std::size_t max_pages = std::size_t{1} << 20U;
    constexpr std::uint64_t subfile_type_tag = 254;
    constexpr std::uint64_t overview_or_mask = 1U | 4U;

    bool big_endian = false;
    const auto number_at = [&](std::uint64_t position, std::size_t bytes) {
        if (position > file_bytes || bytes > file_bytes - position) {
            throw FileError(name, "is cut short: its list of pages runs past its end");
        }
        std::array<unsigned char, 8> digits{};
        read(position, digits.data(), bytes);
        std::uint64_t number = 0;
        for (std::size_t index = 0; index < bytes; ++index) {
            number = number << 8U | digits[big_endian ? index : bytes - 1 - index];
        }
        return number;
    };
    big_endian = number_at(0, 1) == 'M';
    const std::uint64_t version = number_at(2, 2);
    if (version != 42 && version != 43) {
        throw FileError(name, "is not a TIFF");
    }
    const std::size_t link_bytes = version == 42 ? 4 : 8;
    const std::size_t count_bytes = version == 42 ? 2 : 8;
    const std::size_t entry_bytes = 4 + 2 * link_bytes;

    std::vector<TiffPage> pages;
    std::unordered_set<std::uint64_t> seen;
    std::uint64_t link = link_bytes;
    while (const std::uint64_t page = number_at(link, link_bytes)) {
        std::string link_here(link_bytes, '\0');
        read(link, link_here.data(), link_bytes);
        const std::uint64_t entries = number_at(page, count_bytes);
        if (!seen.insert(page).second || seen.size() > max_pages || entries > 0xffff ||
            page < 2 * link_bytes) {
            throw FileError(
                name, concat("its list of pages is damaged, or over the limit of ", max_pages));
        }
        const std::uint64_t first = page + count_bytes;
        link = first + entries * entry_bytes;
        // Entries are sorted by tag, and this is the lowest.
        if (number_at(first, 2) != subfile_type_tag ||
            (number_at(first + 4 + link_bytes, 4) & overview_or_mask) == 0) {
            pages.push_back({{{link_bytes, link_here}, {link, std::string(link_bytes, '\0')}}});
        }
    }
    if (pages.empty()) {
        throw FileError(name, "has no pages");
    }
    return pages;
}

} // namespace powertrain::io
