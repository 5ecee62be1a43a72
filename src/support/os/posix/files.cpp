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
    return FileIdentity{static_cast<std::uint64_t>(status.st_dev), status.st_ino};
}

bool is_read_only(const fs::path& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 &&
           ((status.st_mode & 0222U) == 0 ||
            (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES));
}

bool can_create_in(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::path nearest = std::filesystem::absolute(folder, error);
    while (nearest.has_relative_path() && !std::filesystem::exists(nearest, error)) {
        nearest = nearest.parent_path();
    }
    return std::filesystem::is_directory(nearest, error) &&
           ::access(nearest.c_str(), W_OK | X_OK) == 0;
}

bool is_lack_of_room(int code) {
    return code == ENOSPC || code == EFBIG || code == EDQUOT;
}

std::filesystem::path private_temp_folder(const char* name) {
    std::error_code error;
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path(error) / (name + ('-' + std::to_string(::geteuid())));
    struct stat found {};
    const bool ours = !error && (::mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST) &&
                      ::lstat(folder.c_str(), &found) == 0 && S_ISDIR(found.st_mode) &&
                      found.st_uid == ::geteuid() && (found.st_mode & 077U) == 0;
    return ours ? folder : std::filesystem::path();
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
