#include "pipeline/wlcss/outputs.hpp"

#include <cstdio>
#include <system_error>

#include "support/file_errors.hpp"

namespace powertrain::io {

void require_not_an_input(const std::filesystem::path& output,
                          std::initializer_list<std::filesystem::path> inputs) {
    for (const std::filesystem::path& input : inputs) {
        std::error_code absent;
        if (std::filesystem::equivalent(input, output, absent)) {
            throw FileError(output.string(), "is an input too; give the output another name");
        }
    }
}

TextOutput::TextOutput(const std::filesystem::path& path) {
    if (path != "-") {
        file_.emplace(path);
    }
}

void TextOutput::write(std::string_view text) {
    if (file_) {
        file_->write(text);
    } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
               std::fflush(stdout) != 0) {
        throw_system_error("standard output", "write");
    }
}

void TextOutput::commit() {
    if (file_) {
        file_->commit();
    }
}

} // namespace powertrain::io
