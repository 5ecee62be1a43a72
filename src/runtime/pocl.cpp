#include "runtime/pocl.hpp"

#include <filesystem>
#include <mutex>

#include "support/os/files.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

namespace powertrain::runtime {
namespace {

namespace fs = std::filesystem;

fs::path usual_pocl_cache() {
    if (std::string chosen = environment_variable("POCL_CACHE_DIR"); !chosen.empty()) {
        return chosen;
    }
    const std::string xdg = environment_variable("XDG_CACHE_HOME");
    const std::string home = environment_variable("HOME");
    return (!xdg.empty() ? xdg : !home.empty() ? home + "/.cache" : "/tmp") + "/pocl/kcache";
}

/// Without a cache that it can write, as under `docker run -u`, PoCL shows no device.
const fs::path& pocl_cache() {
    static const fs::path folder = [] {
        const fs::path usual = usual_pocl_cache();
        return os::can_create_in(usual) ? usual : os::private_temp_folder("powertrain-pocl");
    }();
    return folder;
}

/// Linux tends to wake all of PoCL's workers on one core, which halves the speed of short kernels.
/// PoCL pins worker i to core i, so it is asked to only when it has the whole machine.
bool pocl_should_pin() {
    return environment_variable("POCL_MAX_PTHREAD_COUNT").empty() &&
           environment_variable("POCL_CPU_MAX_CU_COUNT").empty() &&
           os::usable_cores() == os::machine_cores();
}

bool is_empty_file(const fs::path& path) {
    std::error_code ignored;
    return fs::file_size(path, ignored) == 0;
}

template <class Iterator> std::vector<fs::path> paths_under(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (Iterator entry(folder, error); !error && entry != Iterator(); entry.increment(error)) {
        paths.push_back(entry->path());
    }
    return paths;
}

/// Other empty files may be another process's work in progress.
void remove_empty_builds(const fs::path& program) {
    for (const fs::path& file : paths_under<fs::recursive_directory_iterator>(program)) {
        if ((file.filename() == "program.bc" || file.string().ends_with(".so")) &&
            is_empty_file(file)) {
            std::error_code ignored;
            fs::remove(file, ignored);
        }
    }
}

} // namespace

PoclSettings::PoclSettings() {
    if (os::on_windows) { // Neither setting is known to help there.
        return;
    }
    const auto add = [&](const char* name, const std::string& value) {
        if (environment_variable(name).empty()) {
            os::set_environment_variable(name, value);
            added_.push_back(name);
        }
    };
    if (pocl_should_pin()) {
        add("POCL_AFFINITY", "1");
    }
    if (pocl_cache() != usual_pocl_cache()) {
        add("POCL_CACHE_DIR", pocl_cache().string());
    }
}

PoclSettings::~PoclSettings() {
    for (const char* const name : added_) {
        os::set_environment_variable(name, "");
    }
}

void mend_pocl_cache() {
    static std::once_flag mended;
    std::call_once(mended, [] {
        for (const fs::path& group : paths_under<fs::directory_iterator>(pocl_cache())) {
            for (const fs::path& program : paths_under<fs::directory_iterator>(group)) {
                if (is_empty_file(program / "program.bc")) {
                    remove_empty_builds(program);
                }
            }
        }
    });
}

void mend_pocl_cache(std::string_view binary) {
    // The header names the program's folder: two letters, a slash and 37 more.
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOP/";
    constexpr std::size_t length = 40;
    const std::string_view header = binary.substr(0, 128);
    for (std::size_t start = 0; start + length <= header.size(); ++start) {
        const std::string_view name = header.substr(start, length);
        if (name.find('/') == 2 && name.find_first_not_of(letters) == std::string_view::npos) {
            remove_empty_builds(pocl_cache() / name);
        }
    }
}

} // namespace powertrain::runtime
