#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "support/output_file.hpp"

namespace powertrain::io {

/// Refuses an output that would replace one of the inputs, which no result here can stand in for.
void require_not_an_input(const std::filesystem::path& output,
                          std::initializer_list<std::filesystem::path> inputs);

/// A file that appears on commit, or standard output (`-`), which gets each write at once.
class TextOutput {
public:
    explicit TextOutput(const std::filesystem::path& path);

    void write(std::string_view text);
    void commit();

private:
    std::optional<OutputFile> file_;
};

} // namespace powertrain::io
