#include "support/os/descriptors.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include <fcntl.h>

#include "support/os/windows/win32.hpp"
#include "support/text.hpp"

namespace powertrain::os {

namespace fs = std::filesystem;

namespace {

int descriptor_for(OwnedHandle handle) {
    const int descriptor =
        handle ? ::_open_osfhandle(reinterpret_cast<std::intptr_t>(handle.get()), _O_NOINHERIT)
               : -1;
    if (descriptor >= 0) {
        static_cast<void>(handle.release());
    }
    return descriptor;
}

OVERLAPPED starting_at(std::uint64_t position) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(position);
    place.OffsetHigh = static_cast<DWORD>(position >> 32U);
    return place;
}

/// Network shares refuse much larger transfers.
DWORD one_transfer(std::size_t bytes) {
    return static_cast<DWORD>(std::min<std::size_t>(bytes, std::size_t{16} << 20U));
}

std::ptrdiff_t write_some(int descriptor, const void* data, std::size_t bytes, OVERLAPPED* place) {
    DWORD count = 0;
    return succeeded(::WriteFile(handle_of(descriptor), data, one_transfer(bytes), &count, place))
               ? std::ptrdiff_t{count}
               : -1;
}

/// Unlike FILE_FLAG_DELETE_ON_CLOSE, this can be taken back.
bool set_deleted_on_close(HANDLE file, bool deleted) {
    FILE_DISPOSITION_INFO disposition{deleted};
    return succeeded(
        ::SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition));
}

bool has_attribute(DWORD attributes, DWORD wanted) {
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & wanted) != 0;
}

} // namespace

int open_to_read(const fs::path& path) {
    return descriptor_for(open_handle(path.c_str(), GENERIC_READ));
}

int create_file(const fs::path& path) {
    return descriptor_for(open_handle(path.c_str(), GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS,
                                      share_all, FILE_ATTRIBUTE_NORMAL));
}

int open_stream(const Destination& destination) {
    return destination.descriptor
               ? ::_dup(*destination.descriptor)
               : descriptor_for(open_handle(destination.path.c_str(), GENERIC_WRITE));
}

bool close_file(int descriptor) {
    return ::_close(descriptor) == 0;
}

int create_nameless(const fs::path& folder) {
    // A server may refuse writes to a file that is marked for deletion.
    if (::GetDriveTypeW(folder.root_path().c_str()) != DRIVE_FIXED || !folder.has_root_name()) {
        return -1;
    }
    static std::atomic<unsigned> made = 0;
    const fs::path name = folder / concat(".powertrain-", ::GetCurrentProcessId(), '-', ++made);
    OwnedHandle file = open_handle(name.c_str(), GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW,
                                   share_all, FILE_ATTRIBUTE_NORMAL);
    if (file && !set_deleted_on_close(file.get(), true)) {
        file.reset();
        ::DeleteFileW(name.c_str());
    }
    return descriptor_for(std::move(file));
}

bool give_name(int descriptor, const fs::path& name) {
    const std::size_t name_bytes = name.native().size() * sizeof(wchar_t);
    std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name_bytes);
    reinterpret_cast<FILE_RENAME_INFO*>(request.data())->FileNameLength =
        static_cast<DWORD>(name_bytes);
    std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), name.c_str(), name_bytes);
    const HANDLE file = handle_of(descriptor);
    if (set_deleted_on_close(file, false) &&
        succeeded(::SetFileInformationByHandle(file, FileRenameInfo, request.data(),
                                               static_cast<DWORD>(request.size())))) {
        return true;
    }
    set_deleted_on_close(file, true);
    return false;
}

std::optional<std::uint64_t> size_of_file(int descriptor) {
    BY_HANDLE_FILE_INFORMATION about{};
    if (::GetFileType(handle_of(descriptor)) != FILE_TYPE_DISK ||
        ::GetFileInformationByHandle(handle_of(descriptor), &about) == FALSE ||
        has_attribute(about.dwFileAttributes, FILE_ATTRIBUTE_DIRECTORY)) {
        return std::nullopt;
    }
    return std::uint64_t{about.nFileSizeHigh} << 32U | about.nFileSizeLow;
}

std::ptrdiff_t read_at(int descriptor, std::uint64_t position, void* data, std::size_t bytes) {
    OVERLAPPED place = starting_at(position);
    DWORD count = 0;
    const BOOL read = ::ReadFile(handle_of(descriptor), data, one_transfer(bytes), &count, &place);
    return succeeded(read != FALSE || ::GetLastError() == ERROR_HANDLE_EOF) ? std::ptrdiff_t{count}
                                                                            : -1;
}

std::ptrdiff_t write_at(int descriptor, std::uint64_t position, const void* data,
                        std::size_t bytes) {
    OVERLAPPED place = starting_at(position);
    return write_some(descriptor, data, bytes, &place);
}

std::ptrdiff_t write_next(int descriptor, const void* data, std::size_t bytes) {
    return write_some(descriptor, data, bytes, nullptr);
}

bool allocate(int descriptor, std::uint64_t bytes) {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
    return succeeded(::SetFileInformationByHandle(handle_of(descriptor), FileEndOfFileInfo, &end,
                                                  sizeof end)) ||
           !is_lack_of_room(errno);
}

// A result takes its rights from where it is made, so a workspace inherits its folder's.
bool make_folder(const fs::path& folder, bool /*for_owner_alone*/) {
    if (!succeeded(::CreateDirectoryW(folder.c_str(), nullptr))) {
        // One that another job is deleting answers "access denied", but is still listed.
        WIN32_FIND_DATAW entry;
        if (const HANDLE found = ::FindFirstFileW(folder.c_str(), &entry);
            found != INVALID_HANDLE_VALUE) {
            ::FindClose(found);
            errno = EEXIST;
        }
        return false;
    }
    return true;
}

// Only one handle at a time may have a right that it does not share.
int lock_folder(const fs::path& folder, bool /*created*/) {
    const DWORD attributes = ::GetFileAttributesW(folder.c_str());
    if (!has_attribute(attributes, FILE_ATTRIBUTE_DIRECTORY) ||
        has_attribute(attributes, FILE_ATTRIBUTE_REPARSE_POINT)) {
        return -1;
    }
    return descriptor_for(open_handle(folder.c_str(), FILE_ADD_FILE, OPEN_EXISTING,
                                      FILE_SHARE_READ | FILE_SHARE_DELETE));
}

// libstdc++'s remove_all would empty the folder that a junction leads to.
void remove_tree(const fs::path& path) {
    const DWORD attributes = ::GetFileAttributesW(path.c_str());
    if (has_attribute(attributes, FILE_ATTRIBUTE_READONLY)) {
        ::SetFileAttributesW(path.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
    }
    if (!has_attribute(attributes, FILE_ATTRIBUTE_DIRECTORY)) {
        ::DeleteFileW(path.c_str());
        return;
    }
    if (!has_attribute(attributes, FILE_ATTRIBUTE_REPARSE_POINT)) {
        std::error_code error;
        for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
             entry.increment(error)) {
            remove_tree(entry->path());
        }
    }
    ::RemoveDirectoryW(path.c_str());
}

bool move_over(const fs::path& fresh, const fs::path& target) {
    const DWORD attributes = ::GetFileAttributesW(target.c_str());
    const bool read_only = has_attribute(attributes, FILE_ATTRIBUTE_READONLY);
    if (read_only) {
        ::SetFileAttributesW(target.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
    }
    const bool moved =
        succeeded(::MoveFileExW(fresh.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING));
    if (read_only && !moved) {
        ::SetFileAttributesW(target.c_str(), attributes);
    }
    return moved;
}

bool exchange_paths(const fs::path& /*first*/, const fs::path& /*second*/) {
    return false;
}

} // namespace powertrain::os
