#pragma once

#include <string_view>
#include <vector>

// What PoCL, the usual driver for a CPU, needs of its caller.
namespace powertrain::runtime {

/// PoCL reads its settings from the environment as it starts. They are there while this lives, and
/// so reach no child process.
class PoclSettings {
public:
    PoclSettings();
    PoclSettings(const PoclSettings&) = delete;
    PoclSettings& operator=(const PoclSettings&) = delete;
    ~PoclSettings();

private:
    std::vector<const char*> added_;
};

/// PoCL aborts on an empty file in its cache, as a power cut leaves them. These remove such files:
/// before a program is built from source, and before one is loaded from its binary.
void mend_pocl_cache();
void mend_pocl_cache(std::string_view binary);

} // namespace powertrain::runtime
