#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "support/input_file.hpp"

// This header includes none of libzip's, so that any source may include it.
namespace powertrain::io {

/// The bytes of one .npy file as they are stored, in an archive or by themselves.
struct StoredNpy {
    /// Delivers exactly the next bytes.
    std::function<void(void* data, std::size_t bytes)> read{};
    std::uint64_t stored_bytes = 0;
    /// Its size once inflated.
    std::uint64_t bytes = 0;
    bool deflated = false;
    std::optional<std::uint32_t> crc{};
};

/// Finds `key` in a NumPy archive, or else its only array. Sizes that the file cannot hold are
/// refused.
StoredNpy open_npz_member(const InputFile& file, std::string_view key);

} // namespace powertrain::io
