#include "support/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/job_files.hpp"
#include "support/text.hpp"

namespace powertrain {

// O_NONBLOCK keeps a named pipe from hanging the open; it means nothing for a regular file.
InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) {
        throw_system_error(path_, "open");
    }
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(descriptor_);
        throw FileError(path_.string(), S_ISDIR(status.st_mode) ? "is a folder, not a file"
                                                                : "is not a regular file");
    }
    size_ = static_cast<std::uint64_t>(status.st_size);
    note_input(path_);
}

InputFile::~InputFile() {
    ::close(descriptor_);
}

void InputFile::read_at(std::uint64_t position, void* data, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t count = ::pread(descriptor_, static_cast<char*>(data) + done, bytes - done,
                                      static_cast<off_t>(position + done));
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
