#include "io/npz_stream.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <powertrain/error.hpp>

#include "io/formats.hpp"
#include "support/features.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

bool begins_as_zip(const InputFile& file) {
    std::array<char, 2> magic{};
    file.read_at(0, magic.data(), std::min<std::uint64_t>(file.size(), magic.size()));
    return magic[0] == 'P' && magic[1] == 'K';
}

StoredNpy open_stored(const InputFile& file, [[maybe_unused]] std::string_view key) {
    if (!begins_as_zip(file)) {
        const auto read = [&file, position = std::uint64_t{0}](void* data,
                                                               std::size_t bytes) mutable {
            file.read_at(std::exchange(position, position + bytes), data, bytes);
        };
        return {.read = read, .stored_bytes = file.size(), .bytes = file.size()};
    }
    if constexpr (features::zip) {
        return open_npz_member(file, key);
    } else {
        features::throw_missing("zip", file.path().string());
    }
}

} // namespace

bool holds_numpy_array(const Specimen& specimen) {
    // A ZIP file's first name follows 30 bytes, of which the 27th is its length.
    const std::string_view head = specimen.head;
    return npy_format().recognises(specimen) ||
           (head.starts_with("PK") && head.size() > 30 &&
            head.substr(30, static_cast<unsigned char>(head[26])).ends_with(".npy"));
}

NpzStream::NpzStream(const std::filesystem::path& path, std::string_view key)
    : file_(path), stored_(open_stored(file_, key)), unread_bytes_(stored_.stored_bytes) {
    if (stored_.deflated) {
        inflater_ = make_inflater();
        buffer_.resize(std::min<std::uint64_t>(unread_bytes_, 1U << 18U));
    }
    header_ = read_npy_header(path.string(), stored_.bytes, [&](void* data, std::size_t bytes) {
        read_bytes(data, bytes);
        check_bytes(data, bytes);
    });
    // Bytes after the array would keep its checksum from ever being compared.
    if (stored_.crc &&
        header_.data_offset + header_.shape.size() * size_of(header_.dtype) != stored_.bytes) {
        throw FileError(path.string(), concat("holds more than the array of ", header_.shape,
                                              " that its header describes"));
    }
}

void NpzStream::read(const MutableHostView& piece) {
    read_bytes(piece.data(), piece.bytes());
    check_bytes(piece.data(), piece.bytes());
    if (header_.swapped) {
        swap_bytes(piece);
    }
}

void NpzStream::read_bytes(void* data, std::size_t bytes) {
    if (!inflater_) {
        stored_.read(data, bytes);
        return;
    }
    constexpr std::size_t step = std::size_t{1} << 30U;
    for (std::size_t done = 0; done < bytes; done += step) {
        inflate({static_cast<std::uint8_t*>(data) + done, std::min(step, bytes - done)});
    }
}

void NpzStream::inflate(std::span<std::uint8_t> output) {
    while (!output.empty()) {
        if (input_.empty()) {
            input_ = {buffer_.data(), std::min<std::uint64_t>(buffer_.size(), unread_bytes_)};
            stored_.read(input_.data(), input_.size());
            unread_bytes_ -= input_.size();
        }
        const std::size_t left = input_.size() + output.size();
        const Inflater::Status status = inflater_->inflate(input_, output);
        if (status == Inflater::Status::damaged || input_.size() + output.size() == left ||
            (status == Inflater::Status::ended && !output.empty())) {
            throw FileError(file_.path().string(), "its compressed data is damaged or cut short");
        }
    }
}

void NpzStream::check_bytes(const void* data, std::size_t bytes) {
    if (!stored_.crc || bytes == 0) {
        return;
    }
    crc_ = update_crc(crc_, data, bytes);
    checked_bytes_ += bytes;
    if (checked_bytes_ == stored_.bytes && crc_ != stored_.crc) {
        throw FileError(file_.path().string(), "is damaged: its checksum is wrong");
    }
}

} // namespace powertrain::io
