#include "support/input_file.hpp"

#include "support/file_errors.hpp"
#include "support/job_files.hpp"
#include "support/os/descriptors.hpp"
#include "support/text.hpp"

namespace powertrain {

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(os::open_to_read(path_)) {
    if (descriptor_ < 0) {
        throw_system_error(path_, "open");
    }
    const std::optional<std::uint64_t> size = os::size_of_file(descriptor_);
    if (!size) {
        os::close_file(descriptor_);
        std::error_code ignored;
        throw FileError(path_.string(), is_directory(path_, ignored) ? "is a folder, not a file"
                                                                     : "is not a regular file");
    }
    size_ = *size;
    note_input(path_);
}

InputFile::~InputFile() {
    os::close_file(descriptor_);
}

void InputFile::read_at(std::uint64_t position, void* data, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
        const std::ptrdiff_t count = os::read_at(descriptor_, position + done,
                                                 static_cast<char*>(data) + done, bytes - done);
        if (count == 0) {
            throw FileError(path_.string(),
                            concat("is cut short: it ends before byte ", position + bytes));
        }
        if (count < 0 && errno != EINTR) {
            throw_system_error(path_, "read");
        }
        done += count < 0 ? 0 : static_cast<std::size_t>(count);
    }
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
    const InputFile file(path);
    if (file.size() > limit) {
        throw FileError(path.string(), concat("holds ", format_bytes(file.size()),
                                              ", more than the limit of ", format_bytes(limit)));
    }
    std::string content(file.size(), '\0');
    file.read_at(0, content.data(), content.size());
    return content;
}

std::string extension_of(const std::filesystem::path& path) {
    return lower_case(path.extension().string());
}

} // namespace powertrain
