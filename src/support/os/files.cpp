#include "support/os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/text.hpp"

namespace powertrain::os {

namespace fs = std::filesystem;

std::optional<FileIdentity> identity_of(const fs::path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    return FileIdentity{status.st_dev, status.st_ino};
}

bool is_read_only(const fs::path& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 &&
           ((status.st_mode & 0222U) == 0 ||
            (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES));
}

Destination destination_of(const fs::path& path) {
    constexpr int most_links = 40;
    std::error_code error;
    fs::path target = fs::absolute(path, error);
    for (int links = 0; !error && !path.empty() && links < most_links; ++links) {
        target = target.has_filename() ? target : target.parent_path();
        const fs::path folder = fs::weakly_canonical(target.parent_path(), error);
        target = (folder / target.filename()).lexically_normal();
        std::error_code ignored;
        if (const auto number = parse_integer(target.filename().string());
            number && folder == fs::canonical("/dev/fd", ignored)) {
            return {target, static_cast<int>(*number), true};
        }
        if (!error && !fs::is_symlink(target, ignored)) {
            return {.path = target.has_filename() ? target : target.parent_path(),
                    .stream = fs::is_other(target, ignored)};
        }
        target = error ? target : folder / fs::read_symlink(target, error);
    }
    throw_system_error(path, "write", error ? error.value() : path.empty() ? ENOENT : ELOOP);
}

void sync_to_disk(const fs::path& path, const fs::path& name) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
            sync_to_disk(entry.path(), name);
        }
    }
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const int failure = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
    if (descriptor >= 0) {
        ::close(descriptor);
    }
    if (failure != 0 && failure != EINVAL) { // Some file systems have no such thing.
        throw_system_error(name, "write", failure);
    }
}

} // namespace powertrain::os
