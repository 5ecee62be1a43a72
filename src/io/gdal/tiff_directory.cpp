#include "io/gdal/tiff_directory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <powertrain/error.hpp>

namespace powertrain::io::gdal {
namespace {

constexpr bool little_endian = std::endian::native == std::endian::little;

enum FieldType : std::uint16_t { short_type = 3, long_type = 4, long8_type = 16 };

/// 0 for a type that is not defined.
std::size_t value_bytes(std::size_t type) {
    constexpr std::array<std::uint8_t, 19> bytes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                                 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < bytes.size() ? bytes[type] : 0;
}

void swap_values(std::string& values, std::size_t type) {
    const bool fraction = type == 5 || type == 10;
    const std::size_t step = fraction ? 4 : value_bytes(type);
    for (char* value = values.data(); value < values.data() + values.size(); value += step) {
        std::reverse(value, value + step);
    }
}

/// EXIF, GPS and interoperability.
bool points_to_directory(std::uint64_t tag) {
    return tag == 34665 || tag == 34853 || tag == 40965;
}

std::uint64_t native_integer(std::string_view bytes) {
    std::uint64_t value = 0;
    std::memcpy(reinterpret_cast<char*>(&value) + (little_endian ? 0 : 8 - bytes.size()),
                bytes.data(), bytes.size());
    return value;
}

std::string native_bytes(std::uint64_t value, std::size_t bytes) {
    return {reinterpret_cast<const char*>(&value) + (little_endian ? 0 : 8 - bytes), bytes};
}

class HeadFormatter {
public:
    HeadFormatter(bool big, std::string_view preamble) : word_(big ? 8 : 4) {
        text_ = (little_endian ? "II" : "MM") + native_bytes(big ? 43 : 42, 2);
        text_ += big ? native_bytes(8, 2) + native_bytes(0, 2) : "";
        link_ = text_.size();
        text_.append(word_, '\0').append(preamble);
    }

    void add_to_chain(const TiffDirectory& directory) {
        point_here(link_);
        link_ = add(directory);
    }

    std::string finish() && {
        for (std::size_t index = 0; index < children_.size(); ++index) {
            point_here(children_[index].first);
            add(*children_[index].second->child);
        }
        add_values(tables_);
        text_.resize(text_.size() + text_.size() % 2);
        return std::move(text_);
    }

private:
    /// Where an offset is still to be filled in, and for what.
    using Pending = std::vector<std::pair<std::size_t, const TiffField*>>;

    void point_here(std::size_t pointer) {
        text_.resize(text_.size() + text_.size() % 2);
        text_.replace(pointer, word_, native_bytes(text_.size(), word_));
    }

    void add_values(const Pending& pending) {
        for (const auto& [pointer, field] : pending) {
            point_here(pointer);
            text_ += field->values;
        }
    }

    /// Returns where its link to the next one is.
    std::size_t add(const TiffDirectory& directory) {
        Pending values;
        text_ += native_bytes(directory.fields.size(), word_ == 8 ? 8 : 2);
        for (const auto& [tag, field] : directory.fields) {
            const std::uint16_t pointer_type = word_ == 8 ? long8_type : long_type;
            text_ += native_bytes(static_cast<std::uint16_t>(tag), 2);
            text_ += native_bytes(field.child ? pointer_type : field.type, 2);
            text_ += native_bytes(field.child ? 1 : field.values.size() / value_bytes(field.type),
                                  word_);
            const std::size_t slot = text_.size();
            if (field.child) {
                children_.emplace_back(slot, &field);
            } else if (field.values.size() <= word_) {
                text_ += field.values;
            } else {
                const bool table = tag == directory.offsets_tag() || tag == directory.bytes_tag();
                (table ? tables_ : values).emplace_back(slot, &field);
            }
            text_.resize(slot + word_);
        }
        const std::size_t link = text_.size();
        text_.append(word_, '\0');
        add_values(values);
        return link;
    }

    std::size_t word_;
    std::string text_;
    std::size_t link_;
    Pending children_;
    Pending tables_;
};

} // namespace

std::vector<std::uint64_t> TiffDirectory::numbers(TiffTag tag) const {
    std::vector<std::uint64_t> found;
    const auto entry = fields.find(tag);
    const std::uint16_t type = entry != fields.end() ? entry->second.type : 0;
    if (type == 1 || type == short_type || type == long_type || type == long8_type) {
        const std::string_view values = entry->second.values;
        for (std::size_t at = 0; at < values.size(); at += value_bytes(type)) {
            found.push_back(native_integer(values.substr(at, value_bytes(type))));
        }
    }
    return found;
}

std::uint64_t TiffDirectory::number(TiffTag tag, std::uint64_t otherwise) const {
    const std::vector<std::uint64_t> all = numbers(tag);
    return all.empty() ? otherwise : all.front();
}

void TiffDirectory::set(TiffTag tag, std::span<const std::uint64_t> numbers, std::size_t bytes) {
    TiffField& field = fields[tag] = {bytes == 2   ? short_type
                                      : bytes == 4 ? long_type
                                                   : long8_type};
    for (const std::uint64_t number : numbers) {
        field.values += native_bytes(number, bytes);
    }
}

TiffParser::TiffParser(std::string name, std::uint64_t size, ReadAt read_at)
    : name_(std::move(name)), size_(size), read_at_(std::move(read_at)), allowance_(4 * size) {
    const std::string start = read(0, 4);
    swapped_ = (start[0] == 'I') != little_endian;
    word_ = integer(start.substr(2)) == 43 ? 8 : 4;
    next_ = integer(read(word_, word_));
}

TiffDirectory TiffParser::next() {
    return directory_at(next_, 0);
}

std::string TiffParser::read(std::uint64_t position, std::uint64_t bytes) {
    if (position > size_ || bytes > std::min(size_ - position, allowance_)) {
        throw FileError(name_, "is cut short or damaged: a TIFF directory lies outside the file");
    }
    allowance_ -= bytes;
    std::string text(bytes, '\0');
    read_at_(position, text.data(), text.size());
    return text;
}

std::uint64_t TiffParser::integer(std::string_view bytes) const {
    return native_integer(swapped_ ? std::string(bytes.rbegin(), bytes.rend()) : bytes);
}

TiffDirectory TiffParser::directory_at(std::uint64_t position, int depth) {
    const std::size_t count_bytes = is_big() ? 8 : 2;
    const std::size_t entry_bytes = 4 + 2 * word_;
    const std::uint64_t count = std::min(integer(read(position, count_bytes)), size_);
    const std::string entries = read(position + count_bytes, count * entry_bytes);
    if (const std::uint64_t link = position + count_bytes + entries.size(); depth == 0) {
        next_ = link + word_ <= size_ ? integer(read(link, word_)) : 0;
    }
    TiffDirectory directory;
    for (std::size_t at = 0; at < entries.size(); at += entry_bytes) {
        const std::string_view entry = std::string_view(entries).substr(at, entry_bytes);
        const std::uint64_t tag = integer(entry.substr(0, 2));
        TiffField field{static_cast<std::uint16_t>(integer(entry.substr(2, 2)))};
        const std::uint64_t bytes =
            std::min(integer(entry.substr(4, word_)), size_ + 1) * value_bytes(field.type);
        const std::uint64_t offset = integer(entry.substr(4 + word_));
        // As libtiff does, we pass over a field that cannot be read.
        if (bytes == 0 || (bytes > word_ && (offset > size_ || bytes > size_ - offset))) {
            continue;
        }
        field.values = bytes > word_ ? read(offset, bytes) : entry.substr(4 + word_, bytes);
        if (swapped_) {
            swap_values(field.values, field.type);
        }
        if (points_to_directory(tag)) {
            if (depth > 1 || bytes > word_) {
                continue;
            }
            try {
                field.child = std::make_shared<const TiffDirectory>(
                    directory_at(native_integer(field.values), depth + 1));
            } catch (const FileError&) {
                continue; // Editors often move the pixels and leave this pointer behind.
            }
        }
        directory.fields.emplace(static_cast<TiffTag>(tag), std::move(field));
    }
    return directory;
}

std::string format_tiff_head(std::span<const TiffDirectory> chain, bool big,
                             std::string_view preamble) {
    HeadFormatter formatter(big, preamble);
    for (const TiffDirectory& directory : chain) {
        formatter.add_to_chain(directory);
    }
    return std::move(formatter).finish();
}

} // namespace powertrain::io::gdal
