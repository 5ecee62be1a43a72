#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

/// Through env(1), which sets the variables and the folder.
std::vector<std::string> command_line(const std::vector<std::string>& arguments,
                                      const RunOptions& options) {
    std::vector<std::string> words{"/usr/bin/env", "-C",
                                   options.folder.empty() ? "." : options.folder};
    words.insert(words.end(), options.environment.begin(), options.environment.end());
    words.push_back(
        std::filesystem::read_symlink("/proc/self/exe").replace_filename(options.program));
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
}

pid_t start_child(std::vector<std::string> words, const std::array<std::string, 3>& streams,
                  rlim_t file_size_limit) {
    std::vector<char*> pointers(words.size() + 1);
    std::transform(words.begin(), words.end(), pointers.begin(),
                   [](auto& word) { return word.data(); });
    const pid_t child = ::fork();
    if (child != 0) {
        return child;
    }
    for (int stream = 0; stream < 3; ++stream) {
        ::dup2(::open(streams[stream].c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), stream);
    }
    if (const rlimit limit{file_size_limit, file_size_limit}; file_size_limit != 0) {
        ::setrlimit(RLIMIT_FSIZE, &limit);
    }
    ::execv(pointers[0], pointers.data());
    ::_exit(127);
}

/// The kernel's own figure after exit would include the memory of this process, from the fork.
std::size_t peak_memory_so_far(pid_t child) {
    std::ifstream status("/proc/" + std::to_string(child) + "/status");
    std::string name;
    status >> name >> name;
    std::size_t kibibytes = 0;
    for (std::string word; name != "powertrain-test" && status >> word;) {
        if (word == "VmHWM:") {
            status >> kibibytes;
        }
    }
    return kibibytes * 1024;
}

} // namespace

Outcome run_cli(const std::vector<std::string>& arguments, const RunOptions& options) {
    const TempFolder folder;
    const std::array<std::string, 3> streams{folder / "in", folder / "out", folder / "err"};
    write_file(streams[0], options.input);
    const pid_t child =
        start_child(command_line(arguments, options), streams, options.file_size_limit);
    REQUIRE(child > 0);

    Outcome outcome;
    int status = 0;
    for (bool signalled = false; ::waitpid(child, &status, WNOHANG) == 0;) {
        outcome.peak_memory = std::max(outcome.peak_memory, peak_memory_so_far(child));
        if (!signalled && options.interrupt_when && options.interrupt_when()) {
            signalled = ::kill(child, options.signal) == 0;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    outcome.status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    outcome.out = read_file(streams[1], SIZE_MAX);
    outcome.err = read_file(streams[2], SIZE_MAX);
    return outcome;
}

} // namespace powertrain::test
