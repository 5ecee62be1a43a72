#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/output_file.hpp"

namespace powertrain::io {

/// The ForeignContent of a model file.
std::string other_than_model(const std::filesystem::path& existing);

/// A file that appears on commit, or standard output (`-`), which gets each write at once.
class TextOutput {
public:
    /// `kind` names what it holds, and `opening` is how that begins: only such a file is replaced.
    TextOutput(const std::filesystem::path& path, std::string kind, std::string_view opening);

    void write(std::string_view text);
    void commit();

private:
    std::optional<OutputFile> file_;
};

} // namespace powertrain::io
