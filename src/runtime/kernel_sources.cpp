#include "runtime/kernel_sources.hpp"

#include <set>

#include "support/fingerprint.hpp"
#include "support/input_file.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {
namespace {

std::string source_text(std::string_view file) {
    const std::filesystem::path folder = environment_variable("POWERTRAIN_KERNEL_DIR");
    // A folder that is not there is a mistake, which reading reports.
    if (!folder.empty() && (exists(folder / file) || !is_directory(folder))) {
        return read_file(folder / file, std::size_t{16} << 20U);
    }
    for (const EmbeddedSource& source : embedded_sources()) {
        if (source.file == file) {
            return std::string(source.text);
        }
    }
    refuse("there is no kernel file ", file);
}

void paste_source(std::string_view file, std::set<std::string>& pasted, std::string& out) {
    if (!pasted.emplace(file).second) {
        return;
    }
    const std::string text = source_text(file);
    std::size_t next_line = 1;
    const auto mark_position = [&] { out += concat("#line ", next_line, " \"", file, "\"\n"); };
    mark_position();
    for (const std::string_view line : split(text, '\n')) {
        ++next_line;
        if (trim(line).starts_with("#include \"")) {
            paste_source(split(line, '"')[1], pasted, out);
            mark_position();
        } else {
            out.append(line).push_back('\n');
        }
    }
}

} // namespace

std::string kernels_fingerprint() {
    std::string all;
    for (const EmbeddedSource& source : embedded_sources()) {
        all += source.text;
    }
    return fingerprint(all);
}

std::string expanded_source(std::string_view file) {
    std::set<std::string> pasted;
    std::string source;
    paste_source(file, pasted, source);
    return source;
}

} // namespace powertrain::runtime
