#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "io/inflater.hpp"
#include "io/npy_header.hpp"
#include "io/zip/npz_member.hpp"

namespace powertrain::io {

struct Specimen;

/// Whether it is a .npy file, or an archive whose first member is one.
bool holds_numpy_array(const Specimen& specimen);

/// One array of a NumPy archive (or a plain .npy file), from front to back in the file's order.
class NpzStream {
public:
    /// An archive that holds just one array may call it anything.
    NpzStream(const std::filesystem::path& path, std::string_view key);

    [[nodiscard]] const NpyHeader& header() const noexcept { return header_; }

    /// Fills a contiguous piece, of the header's type, with the next elements. Throws at the last
    /// piece if the checksum is wrong.
    void read(const MutableHostView& piece);

private:
    void read_bytes(void* data, std::size_t bytes);
    void inflate(std::span<std::uint8_t> output);
    void check_bytes(const void* data, std::size_t bytes);

    InputFile file_;
    StoredNpy stored_;
    NpyHeader header_;
    std::uint64_t unread_bytes_ = 0;
    std::unique_ptr<Inflater> inflater_;
    std::vector<std::uint8_t> buffer_;
    std::span<std::uint8_t> input_;
    std::uint64_t checked_bytes_ = 0;
    std::uint32_t crc_ = 0;
};

} // namespace powertrain::io
