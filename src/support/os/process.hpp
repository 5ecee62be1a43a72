#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace powertrain::os {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

/// Between the folders of a variable such as PATH.
inline constexpr char list_separator = on_windows ? ';' : ':';

/// The cores that this process may run on.
std::size_t usable_cores();
std::size_t machine_cores();

long process_id();

/// An empty value removes it.
void set_environment_variable(const char* name, const std::string& value);

bool standard_error_is_a_terminal();

/// The arguments after the program's name. On Windows they are turned into UTF-8, and standard
/// output is set to carry UTF-8 and bytes unchanged.
std::vector<std::string> start_command(int argc, char** argv);

struct LoadedLibrary {
    void* handle;
    /// Why the handle is null.
    std::string failure;
};

/// It stays loaded, since few drivers survive being closed.
LoadedLibrary load_library(const std::string& file);
void* find_symbol(void* library, const char* symbol);

void call_in_forked_child(void (*function)());

/// Null if there is no memory. `bytes` is a multiple of `alignment`.
std::shared_ptr<void> allocate_aligned(std::size_t alignment, std::size_t bytes);

/// Asks for large pages: faulting in small ones costs more than filling them.
void prefer_large_pages(void* memory, std::size_t bytes);

} // namespace powertrain::os
