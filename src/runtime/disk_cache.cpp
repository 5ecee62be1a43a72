#include "runtime/disk_cache.hpp"

#include <powertrain/error.hpp>

#include "support/fingerprint.hpp"
#include "support/input_file.hpp"
#include "support/os/process.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

// An entry is: the format line, a fingerprint of the content, the whole key, then the content.
// Drivers crash on a damaged binary, so nothing reaches them unchecked.
namespace powertrain::runtime {
namespace {

constexpr std::string_view entry_format = "powertrain program 1\n";
constexpr std::size_t largest_entry = std::size_t{256} << 20U;

std::filesystem::path entry_path(const std::filesystem::path& folder, std::string_view key) {
    return folder / "programs" / (fingerprint(key) + ".bin");
}

std::string entry_head(std::string_view key, std::string_view content) {
    return concat(entry_format, fingerprint(content), key);
}

} // namespace

std::filesystem::path cache_folder() {
    if (const std::string chosen = environment_variable("POWERTRAIN_CACHE_DIR"); !chosen.empty()) {
        return chosen == "off" ? "" : chosen;
    }
    if (os::on_windows) {
        const std::string local = environment_variable("LOCALAPPDATA");
        return local.empty() ? "" : local + "\\powertrain";
    }
    if (const std::string xdg = environment_variable("XDG_CACHE_HOME"); xdg.starts_with('/')) {
        return xdg + "/powertrain";
    }
    const std::string home = environment_variable("HOME");
    return home.empty() ? "" : home + "/.cache/powertrain";
}

std::optional<std::string> load_cached(std::string_view key) {
    const std::filesystem::path folder = cache_folder();
    if (folder.empty()) {
        return std::nullopt;
    }
    const UnnotedReads unnoted;
    try {
        const std::string entry = read_file(entry_path(folder, key), largest_entry);
        std::string content = entry.substr(std::min(entry_head(key, "").size(), entry.size()));
        const bool whole = !content.empty() && entry.starts_with(entry_head(key, content));
        return whole ? std::optional(std::move(content)) : std::nullopt;
    } catch (const FileError&) {
        return std::nullopt;
    }
}

void store_cached(std::string_view key, FunctionRef<std::string()> content) {
    const std::filesystem::path folder = cache_folder();
    if (folder.empty()) {
        return;
    }
    const std::filesystem::path path = entry_path(folder, key);
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    try {
        OutputFile file(path);
        const std::string bytes = content();
        file.write(entry_head(key, bytes));
        file.write(bytes);
        file.commit();
    } catch (const FileError&) {
        // A read-only or full cache only costs the next run a build.
    }
}

} // namespace powertrain::runtime
