#include "support/os/descriptors.hpp"

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.hpp"

namespace powertrain::os {

namespace fs = std::filesystem;

int open_to_read(const fs::path& path) {
    return ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int create_file(const fs::path& path) {
    return ::open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
}

int open_stream(const Destination& destination) {
    return destination.descriptor ? ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                  : ::open(destination.path.c_str(), O_WRONLY | O_CLOEXEC);
}

bool close_file(int descriptor) {
    return ::close(descriptor) == 0;
}

int create_nameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
    if (::access("/proc/self/fd", X_OK) == 0) {
        return ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    }
#endif
    return -1;
}

bool give_name(int descriptor, const fs::path& name) {
    const std::string handle = concat("/proc/self/fd/", descriptor);
    return ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

std::optional<std::uint64_t> size_of_file(int descriptor) {
    struct stat status {};
    if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(status.st_size);
}

std::ptrdiff_t read_at(int descriptor, std::uint64_t position, void* data, std::size_t bytes) {
    return ::pread(descriptor, data, bytes, static_cast<off_t>(position));
}

std::ptrdiff_t write_at(int descriptor, std::uint64_t position, const void* data,
                        std::size_t bytes) {
    return ::pwrite(descriptor, data, bytes, static_cast<off_t>(position));
}

std::ptrdiff_t write_next(int descriptor, const void* data, std::size_t bytes) {
    return ::write(descriptor, data, bytes);
}

bool allocate([[maybe_unused]] int descriptor, [[maybe_unused]] std::uint64_t bytes) {
#ifdef __linux__
    return ::fallocate(descriptor, 0, 0, static_cast<off_t>(bytes)) == 0 || !is_lack_of_room(errno);
#else
    return true;
#endif
}

bool make_folder(const fs::path& folder, bool for_owner_alone) {
    return ::mkdir(folder.c_str(), for_owner_alone ? 0700 : 0777) == 0;
}

int lock_folder(const fs::path& folder, bool created) {
    const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        return -1;
    }
    // On a file system without locks, a folder is ours only if we made it.
    const bool locked =
        ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || (created && errno != EWOULDBLOCK);
    struct stat held {};
    struct stat named {};
    if (locked && ::fstat(descriptor, &held) == 0 && ::lstat(folder.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino && (created || held.st_uid == ::geteuid())) {
        return descriptor;
    }
    ::close(descriptor);
    return -1;
}

void remove_tree(const fs::path& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

bool move_over(const fs::path& fresh, const fs::path& target) {
    return std::rename(fresh.c_str(), target.c_str()) == 0;
}

bool exchange_paths([[maybe_unused]] const fs::path& first,
                    [[maybe_unused]] const fs::path& second) {
#ifdef RENAME_EXCHANGE
    return ::renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0;
#else
    return false;
#endif
}

} // namespace powertrain::os
