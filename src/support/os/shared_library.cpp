#include "support/os/shared_library.hpp"

#include <utility>

#include <powertrain/error.hpp>

#include "support/os/process.hpp"
#include "support/text.hpp"

namespace powertrain::os {

SharedLibrary::SharedLibrary(std::string name, const char* variable, std::vector<std::string> files,
                             std::string remedy)
    : name_(std::move(name)), variable_(variable), files_(std::move(files)),
      remedy_(std::move(remedy)) {}

bool SharedLibrary::is_present() {
    std::call_once(opened_, [&] {
        const std::string chosen = environment_variable(variable_);
        for (const std::string& file : chosen.empty() ? files_ : std::vector{chosen}) {
            const LoadedLibrary loaded = load_library(file);
            handle_ = loaded.handle;
            if (handle_ != nullptr) {
                return;
            }
            failure_ = failure_.empty() ? loaded.failure : failure_;
        }
    });
    return handle_ != nullptr;
}

void SharedLibrary::require_for(std::string_view path) {
    if (!is_present()) {
        throw FileError(std::string(path),
                        concat("this file needs ", name_, ", which cannot be loaded (", failure_,
                               "); ", remedy_, ", or name its library in ", variable_));
    }
}

void* SharedLibrary::find(const char* symbol) {
    return is_present() ? find_symbol(handle_, symbol) : nullptr;
}

void* SharedLibrary::get(const char* symbol) {
    void* const address = find(symbol);
    if (address == nullptr) {
        throw Error(concat(name_,
                           is_present() ? " is too old: it lacks " : " is missing, with its ",
                           symbol, "; ", remedy_));
    }
    return address;
}

} // namespace powertrain::os
