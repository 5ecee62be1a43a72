#include "support/os/byte_streams.hpp"

#include "support/file_errors.hpp"
#include "support/job_files.hpp"
#include "support/os/windows/win32.hpp"

namespace powertrain::os {
namespace {

/// A pipe that has ended counts as ready, and a console never does.
bool is_ready(HANDLE input) {
    DWORD waiting = 0;
    return ::GetFileType(input) == FILE_TYPE_DISK ||
           (::GetFileType(input) == FILE_TYPE_PIPE &&
            (::PeekNamedPipe(input, nullptr, 0, nullptr, &waiting, nullptr) == FALSE ||
             waiting > 0));
}

/// Windows cannot wait on a pipe with a time limit.
bool stays_silent(HANDLE input) {
    const ULONGLONG until = ::GetTickCount64() + 100;
    while (::GetFileType(input) == FILE_TYPE_PIPE && !is_ready(input)) {
        if (::GetTickCount64() >= until) {
            return true;
        }
        ::Sleep(1);
    }
    return false;
}

} // namespace

void read_blocks(const std::filesystem::path& path, const std::string& name,
                 FunctionRef<void(std::string_view bytes, bool more)> sink) {
    const OwnedHandle file = path == "-" ? nullptr : open_handle(path.c_str(), GENERIC_READ);
    if (!file && path != "-") {
        throw_system_error(path, "open");
    }
    note_input(file ? path : "/dev/stdin");
    const HANDLE input = file ? file.get() : ::GetStdHandle(STD_INPUT_HANDLE);
    std::string block(std::size_t{1} << 18U, '\0');
    while (true) {
        if (stays_silent(input)) {
            sink({}, false);
            continue;
        }
        DWORD count = 0;
        const BOOL read =
            ::ReadFile(input, block.data(), static_cast<DWORD>(block.size()), &count, nullptr);
        if (!succeeded(read != FALSE || ::GetLastError() == ERROR_BROKEN_PIPE)) {
            throw_system_error(name, "read");
        }
        if (count == 0) {
            return;
        }
        sink({block.data(), count}, is_ready(input));
    }
}

void append_to_file(const std::filesystem::path& path, std::string_view bytes) {
    const OwnedHandle file = open_handle(path.c_str(), FILE_APPEND_DATA);
    DWORD count = 0;
    if (!file || !succeeded(::WriteFile(file.get(), bytes.data(), static_cast<DWORD>(bytes.size()),
                                        &count, nullptr))) {
        throw_system_error(path, "write");
    }
}

} // namespace powertrain::os
