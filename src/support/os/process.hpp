#pragma once

#include <cstddef>
#include <string>

namespace powertrain::os {

/// The cores that this process may run on.
std::size_t usable_cores();
std::size_t machine_cores();

long process_id();

/// An empty value removes it.
void set_environment_variable(const char* name, const std::string& value);

bool standard_error_is_a_terminal();

/// Why this shared library does not load; "" if it does.
std::string failure_to_load(const std::string& file);

void call_in_forked_child(void (*function)());

/// Asks for large pages: faulting in small ones costs more than filling them.
void prefer_large_pages(void* memory, std::size_t bytes);

} // namespace powertrain::os
