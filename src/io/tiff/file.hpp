#pragma once

#include <filesystem>
#include <string>

#include <tiffio.h>

namespace powertrain::io::tiff {

/// An open TIFF whose errors become FileErrors, and are not printed.
class File {
public:
    /// `name` is what errors are about, and `mode` is libtiff's.
    File(const std::filesystem::path& path, std::string name, const char* mode);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    operator TIFF*() const noexcept { return handle_; } // NOLINT(google-explicit-constructor)

    /// Throws, with libtiff's reason, unless the call succeeded.
    void check(bool succeeded, const char* problem) const;

    /// Of the present page; a tag that is absent has its default.
    template <class T> [[nodiscard]] T field(std::uint32_t tag) const {
        T value{};
        TIFFGetFieldDefaulted(handle_, tag, &value);
        return value;
    }

    [[nodiscard]] std::string text(std::uint32_t tag) const {
        const char* const value = field<const char*>(tag);
        return value == nullptr ? "" : value;
    }

private:
    std::string name_;
    std::string cause_;
    TIFF* handle_ = nullptr;
};

} // namespace powertrain::io::tiff
