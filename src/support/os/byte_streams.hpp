#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/function_ref.hpp"

// Files that are read or written in order, and may be pipes.
namespace powertrain::os {

/// Hands over the bytes of a file, a pipe or standard input (`-`) as they arrive, with whether
/// more are ready at once; while a pipe is silent, no bytes ten times a second. It is noted as an
/// input of the job. `name` is for errors.
void read_blocks(const std::filesystem::path& path, const std::string& name,
                 FunctionRef<void(std::string_view bytes, bool more)> sink);

/// Adds to the end of an existing file in one write, so that an interrupt leaves no part of it.
void append_to_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace powertrain::os
