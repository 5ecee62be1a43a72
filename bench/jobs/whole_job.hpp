#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "workloads/workload.hpp"

// Whole jobs run the real programs, from file to file and with their start-up.
namespace powertrain::bench {

/// A folder in POWERTRAIN_BENCH_DIR, else the temporary one, that goes away with this object.
class JobFolder {
public:
    JobFolder();
    JobFolder(const JobFolder&) = delete;
    JobFolder& operator=(const JobFolder&) = delete;
    ~JobFolder();

    std::string operator/(const std::string& name) const { return (path_ / name).string(); }

private:
    std::filesystem::path path_;
};

/// Runs a program from PATH, with `variables` such as "NAME=value" added, and returns what it
/// printed. Throws with that unless it succeeds.
std::string run_tool(const std::vector<std::string>& words,
                     const std::vector<std::string>& variables = {});

/// The same for the `powertrain` beside this program, on the setting's device.
std::string run_powertrain(const Setting& setting, std::vector<std::string> arguments,
                           std::vector<std::string> variables = {});

} // namespace powertrain::bench
