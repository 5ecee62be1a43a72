#pragma once

#include <string>

#include "cli/command.hpp"

namespace powertrain::cli {

/// For every command that reads users' text. Declare it before options whose parsers read a file.
inline void add_encoding_option(Command command, std::string& encoding) {
    command.value("--encoding", "NAME", encoding, "Of text files, such as windows-1252")
        .shown_default("UTF-8");
}

} // namespace powertrain::cli
