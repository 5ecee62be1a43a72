#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <powertrain/context.hpp>

#include "reference/compare.hpp"
#include "reference/random.hpp"

namespace powertrain::test {

using reference::mismatch; // CHECK(mismatch(got, want) == "");
using reference::Random;
using reference::random_array;

/// The device under test, from POWERTRAIN_DEVICE, shared by all tests.
const Context& context();

/// Whether that device is an NVIDIA card that CUDA can use. If not, the test counts as skipped.
bool needs_cuda();

/// Whether the build has this optional feature. If not, the test counts as skipped.
bool needs_feature(const std::string& name);

/// A file under ../shared (or POWERTRAIN_SHARED_DIR), such as "data/tomo/tooth.h5". If it is
/// absent, the test counts as skipped.
std::optional<std::filesystem::path> shared_file(const std::string& relative);

/// A file under tests/ in the source tree.
std::filesystem::path test_file(const std::string& relative);

/// The message of the Error that `action` throws, or "" if it throws none.
std::string error_of(const std::function<void()>& action);

bool contains(const std::string& text, const std::string& part);

/// How often this thread calls operator new during `action`, not counting the OpenCL driver.
std::size_t host_allocations(const std::function<void()>& action);

/// An empty folder that goes away with the object.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
    /// The sorted names of all that it holds, hidden entries too.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    std::filesystem::path path_;
};

/// Sets an environment variable while it lives.
class ScopedVariable {
public:
    ScopedVariable(std::string name, const std::string& value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable();

private:
    std::string name_;
    std::string before_;
};

struct RunOptions {
    /// "NAME=value"
    std::vector<std::string> environment{};
    std::string input{};
    std::filesystem::path folder{};
    /// Polled while the program runs; once it is true, the program gets `signal`.
    std::function<bool()> interrupt_when{};
    int signal = 9;
    /// Writes past this many bytes in a file fail, as on a full disk. 0 is no limit.
    std::size_t file_size_limit = 0;
    std::string program = "powertrain";
};

struct Outcome {
    /// The exit status, or minus the signal that ended the program.
    int status = 0;
    std::string out;
    std::string err;
    std::size_t peak_memory = 0;
};

/// Runs the built `powertrain` program.
Outcome run_cli(const std::vector<std::string>& arguments, const RunOptions& options = {});

/// Runs the cases.json of a folder through the command line, with one CHECK for each case.
void check_goldens(const std::filesystem::path& folder);

} // namespace powertrain::test
