#include "support/os/files.hpp"

#include "support/file_errors.hpp"
#include "support/os/windows/win32.hpp"

namespace powertrain::os {

namespace fs = std::filesystem;

namespace {

/// With links followed, and in the letter case of the disk. Empty if there is no such file.
fs::path final_name_of(const fs::path& path) {
    const OwnedHandle file = open_handle(path.c_str(), 0);
    if (!file) {
        return {};
    }
    const std::wstring name = queried_text([&](wchar_t* text, DWORD room) {
        return ::GetFinalPathNameByHandleW(file.get(), text, room, 0);
    });
    // Some drives in memory cannot tell. libstdc++ does not know the prefixes.
    return name.empty()                       ? path.native()
           : name.starts_with(LR"(\\?\UNC\)") ? L'\\' + name.substr(7)
                                              : name.substr(4);
}

} // namespace

std::optional<FileIdentity> identity_of(const fs::path& path) {
    const bool standard_input = path == "/dev/stdin";
    // To open a pipe would use up its connection.
    const bool device = path.native().starts_with(LR"(\\.\)");
    const OwnedHandle opened = standard_input || device ? nullptr : open_handle(path.c_str(), 0);
    const HANDLE file = standard_input ? ::GetStdHandle(STD_INPUT_HANDLE) : opened.get();
    BY_HANDLE_FILE_INFORMATION about{};
    if (::GetFileType(file) != FILE_TYPE_DISK ||
        ::GetFileInformationByHandle(file, &about) == FALSE ||
        (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        return std::nullopt;
    }
    return FileIdentity{about.dwVolumeSerialNumber,
                        std::uint64_t{about.nFileIndexHigh} << 32U | about.nFileIndexLow};
}

bool is_read_only(const fs::path& path) {
    const DWORD attributes = ::GetFileAttributesW(path.c_str());
    // On a folder the attribute only tells Explorer that it has a look of its own.
    if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        return false;
    }
    return (attributes & FILE_ATTRIBUTE_READONLY) != 0 ||
           (!open_handle(path.c_str(), FILE_WRITE_DATA) && errno == EACCES);
}

bool can_create_in(const fs::path& folder) {
    std::error_code error;
    fs::path nearest = fs::absolute(folder, error);
    while (nearest.has_relative_path() && !fs::exists(nearest, error)) {
        nearest = nearest.parent_path();
    }
    return fs::is_directory(nearest, error) && open_handle(nearest.c_str(), FILE_ADD_FILE);
}

bool is_lack_of_room(int code) {
    return code == ENOSPC || code == EFBIG;
}

// Each user has a folder of temporary files.
fs::path private_temp_folder(const char* name) {
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error) / name;
    return !error && (fs::create_directory(folder, error), !error) ? folder : fs::path();
}

Destination destination_of(const fs::path& path) {
    if (path == "/dev/stdout" || path == "/dev/stderr") {
        return {path, path == "/dev/stdout" ? 1 : 2, true};
    }
    fs::path target = queried_text([&](wchar_t* text, DWORD room) {
        return ::GetFullPathNameW(path.c_str(), room, text, nullptr);
    });
    if (target.empty()) {
        throw_system_error(path, "write", ENOENT);
    }
    if (target.native().starts_with(LR"(\\.\)")) { // NUL, CON and pipes
        return {.path = target, .stream = true};
    }
    target = target.has_filename() ? target : target.parent_path();
    if (fs::path existing = final_name_of(target); !existing.empty()) {
        return {std::move(existing)};
    }
    if (const DWORD attributes = ::GetFileAttributesW(target.c_str());
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {
        throw FileError(path.string(), "is a link that leads to no file");
    }
    const fs::path folder = final_name_of(target.parent_path());
    return {folder.empty() ? target : folder / target.filename()};
}

void sync_to_disk(const fs::path& path, const fs::path& name) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
            sync_to_disk(entry.path(), name);
        }
    } else if (const OwnedHandle file = open_handle(path.c_str(), GENERIC_WRITE);
               !file || !succeeded(::FlushFileBuffers(file.get()))) {
        throw_system_error(name, "write");
    }
}

} // namespace powertrain::os
