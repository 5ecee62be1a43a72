#include <algorithm>
#include <cstdlib>

#include "support/file_errors.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

TempFolder::TempFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "powertrain-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw_system_error(pattern, "make the folder");
    }
    path_ = pattern;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TempFolder::names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
        found.push_back(entry.path().filename());
    }
    std::sort(found.begin(), found.end());
    return found;
}

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)), before_(environment_variable(name_.c_str())) {
    ::setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
    ::setenv(name_.c_str(), before_.c_str(), 1);
}

} // namespace powertrain::test
