#pragma once

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

namespace powertrain::os {

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};

using OwnedHandle = std::unique_ptr<void, HandleCloser>;

inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// Puts the cause of a failed call into errno.
inline bool succeeded(BOOL result) {
    if (result == FALSE) {
        const DWORD code = ::GetLastError();
        const auto cause = std::system_category().default_error_condition(static_cast<int>(code));
        errno = code == ERROR_SHARING_VIOLATION               ? EBUSY
                : cause.category() == std::generic_category() ? cause.value()
                                                              : EIO;
    }
    return result != FALSE;
}

/// Null on failure. It opens folders too.
inline OwnedHandle open_handle(const wchar_t* path, DWORD access, DWORD creation = OPEN_EXISTING,
                               DWORD share = share_all, DWORD flags = FILE_FLAG_BACKUP_SEMANTICS) {
    const HANDLE handle = ::CreateFileW(path, access, share, nullptr, creation, flags, nullptr);
    return OwnedHandle(succeeded(handle != INVALID_HANDLE_VALUE) ? handle : nullptr);
}

inline HANDLE handle_of(int descriptor) {
    return reinterpret_cast<HANDLE>(::_get_osfhandle(descriptor));
}

/// For the calls that fill a buffer with text, or say how much room it needs. "" on failure.
template <class Query> std::wstring queried_text(Query query) {
    std::wstring text(MAX_PATH, L'\0');
    DWORD length = 0;
    while ((length = query(text.data(), static_cast<DWORD>(text.size()))) > text.size()) {
        text.resize(length);
    }
    text.resize(length);
    return text;
}

} // namespace powertrain::os
