#include "jobs/whole_job.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

std::string read_until_closed(int descriptor) {
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = ::read(descriptor, buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return text;
}

} // namespace

JobFolder::JobFolder() {
    const std::filesystem::path chosen = environment_variable("POWERTRAIN_BENCH_DIR");
    std::string name =
        (chosen.empty() ? std::filesystem::temp_directory_path() : chosen) / "powertrain-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw_system_error(name, "write");
    }
    path_ = name;
}

JobFolder::~JobFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string run_tool(const std::vector<std::string>& words,
                     const std::vector<std::string>& variables) {
    std::vector<std::string> line{"env"};
    line.insert(line.end(), variables.begin(), variables.end());
    line.insert(line.end(), words.begin(), words.end());
    std::vector<char*> arguments(line.size() + 1);
    std::transform(line.begin(), line.end(), arguments.begin(),
                   [](std::string& word) { return word.data(); });

    std::array<int, 2> output{};
    if (::pipe2(output.data(), O_CLOEXEC) != 0) {
        throw_system_error(words.front(), "run");
    }
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    pid_t child = 0;
    const int failure = ::posix_spawnp(&child, "env", &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(output[1]);
    std::string printed = read_until_closed(output[0]);
    ::close(output[0]);
    if (failure != 0) {
        throw_system_error(words.front(), "run", failure);
    }
    if (int status = 0; ::waitpid(child, &status, 0) != child || status != 0) {
        throw Error(concat(words.front(), " failed: ", trim(printed)));
    }
    return printed;
}

std::string run_powertrain(const Setting& setting, std::vector<std::string> arguments,
                           std::vector<std::string> variables) {
    arguments.insert(
        arguments.begin(),
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("powertrain"));
    variables.push_back("POWERTRAIN_DEVICE=" + setting.context.device().selector);
    return run_tool(arguments, variables);
}

} // namespace powertrain::bench
