#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

namespace powertrain {

/// A regular file, open for reading. Failures are FileErrors.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

    /// Reads exactly `bytes`. Safe from several threads.
    void read_at(std::uint64_t position, void* data, std::size_t bytes) const;

private:
    std::filesystem::path path_;
    int descriptor_ = -1;
    std::uint64_t size_ = 0;
};

/// A whole file. One that is larger than `limit` bytes is refused unread.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// In lower case, with its dot: ".npy".
std::string extension_of(const std::filesystem::path& path);

} // namespace powertrain
