#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include <powertrain/error.hpp>

namespace powertrain {

/// Throws "path: cannot <action>: <what errno says>".
[[noreturn]] inline void throw_system_error(const std::filesystem::path& path, const char* action,
                                            int code = errno) {
    throw FileError(path.string(),
                    std::string("cannot ") + action + ": " + std::generic_category().message(code));
}

} // namespace powertrain
