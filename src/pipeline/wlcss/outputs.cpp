#include "pipeline/wlcss/outputs.hpp"

#include <cstdio>

#include "io/formats.hpp"
#include "support/file_errors.hpp"

namespace powertrain::io {

TextOutput::TextOutput(const std::filesystem::path& path, std::string kind,
                       std::string_view opening) {
    if (path != "-") {
        file_.emplace(path, other_than_text(std::move(kind), [opening](std::string_view line) {
                          return line.starts_with(opening);
                      }));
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
