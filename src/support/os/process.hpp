#pragma once

#include <cstddef>

namespace powertrain::os {

/// The cores that this process may run on.
std::size_t usable_cores();

void call_in_forked_child(void (*function)());

/// Asks for large pages: faulting in small ones costs more than filling them.
void prefer_large_pages(void* memory, std::size_t bytes);

} // namespace powertrain::os
