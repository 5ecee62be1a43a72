#include "support/os/process.hpp"

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <malloc.h>

#include "support/os/windows/win32.hpp"
#include "support/text.hpp"

#include <shellapi.h>

namespace powertrain {
namespace {

std::string narrow(const std::wstring& text) {
    const auto convert = [&](char* to, std::size_t room) {
        return static_cast<std::size_t>(
            ::WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), to,
                                  static_cast<int>(room), nullptr, nullptr));
    };
    std::string bytes(convert(nullptr, 0), '\0');
    convert(bytes.data(), bytes.size());
    return bytes;
}

std::wstring widen(const std::string& bytes) {
    std::wstring text(bytes.size(), L'\0');
    const auto length = static_cast<int>(bytes.size());
    text.resize(static_cast<std::size_t>(
        ::MultiByteToWideChar(CP_UTF8, 0, bytes.data(), length, text.data(), length)));
    return text;
}

} // namespace

// Not getenv: each C runtime in the process has a copy of its own, in the local code page.
std::string environment_variable(const char* name) {
    return narrow(os::queried_text([&](wchar_t* text, DWORD room) {
        return ::GetEnvironmentVariableW(widen(name).c_str(), text, room);
    }));
}

namespace os {

std::size_t usable_cores() {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    // The masks cover one group of 64 cores.
    return ::GetProcessAffinityMask(::GetCurrentProcess(), &allowed, &all) != FALSE &&
                   allowed != all
               ? static_cast<std::size_t>(std::popcount(allowed))
               : machine_cores();
}

std::size_t machine_cores() {
    return ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

long process_id() {
    return static_cast<long>(::GetCurrentProcessId());
}

void set_environment_variable(const char* name, const std::string& value) {
    ::SetEnvironmentVariableW(widen(name).c_str(), value.empty() ? nullptr : widen(value).c_str());
}

bool standard_error_is_a_terminal() {
    const HANDLE console = ::GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return ::GetConsoleMode(console, &mode) != FALSE &&
           ::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

std::vector<std::string> start_command(int /*argc*/, char** /*argv*/) {
    static const UINT earlier_page = ::GetConsoleOutputCP();
    ::SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { ::SetConsoleOutputCP(earlier_page); });
    ::_setmode(::_fileno(stdout), _O_BINARY);

    int count = 0;
    wchar_t** const words = ::CommandLineToArgvW(::GetCommandLineW(), &count);
    std::vector<std::string> arguments;
    for (int index = 1; index < count; ++index) {
        arguments.push_back(narrow(words[index]));
    }
    ::LocalFree(words);
    return arguments;
}

// The working folder is not searched: it holds the user's data, which may be anyone's.
LoadedLibrary load_library(const std::string& file) {
    std::wstring name = std::filesystem::path(file).make_preferred();
    const bool bare = name.find(L'\\') == std::wstring::npos;
    HMODULE module =
        bare ? ::LoadLibraryExW(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) : nullptr;
    if (module == nullptr) {
        const std::wstring folders = widen(environment_variable("PATH"));
        name = queried_text([&](wchar_t* text, DWORD room) {
            return bare ? ::SearchPathW(folders.c_str(), name.c_str(), nullptr, room, text, nullptr)
                        : ::GetFullPathNameW(name.c_str(), room, text, nullptr);
        });
        module = name.empty()
                     ? nullptr
                     : ::LoadLibraryExW(name.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    }
    const auto code = static_cast<int>(::GetLastError());
    return {module,
            module != nullptr ? "" : concat(file, ": ", std::system_category().message(code))};
}

void* find_symbol(void* library, const char* symbol) {
    return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(library), symbol));
}

void call_in_forked_child(void (* /*function*/)()) {}

std::shared_ptr<void> allocate_aligned(std::size_t alignment, std::size_t bytes) {
    return {::_aligned_malloc(bytes, alignment), ::_aligned_free};
}

// Large pages need a privilege here.
void prefer_large_pages(void* /*memory*/, std::size_t /*bytes*/) {}

} // namespace os
} // namespace powertrain
