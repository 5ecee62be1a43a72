#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

// Libraries that are slow to load, or that a user may lack, are opened when a file needs them.
namespace powertrain::os {

class SharedLibrary {
public:
    /// It opens the file that the environment `variable` names, else the first of `files` that
    /// loads. `remedy` tells a user what to install.
    SharedLibrary(std::string name, const char* variable, std::vector<std::string> files,
                  std::string remedy);

    [[nodiscard]] bool is_present();
    /// Throws a FileError about `path`, with the remedy, unless it is present.
    void require_for(std::string_view path);

    /// Null if this version lacks the symbol.
    [[nodiscard]] void* find(const char* symbol);
    /// Throws instead.
    [[nodiscard]] void* get(const char* symbol);

private:
    std::string name_;
    const char* variable_;
    std::vector<std::string> files_;
    std::string remedy_;
    std::once_flag opened_;
    void* handle_ = nullptr;
    std::string failure_;
};

/// Converts to a pointer to the function, which it looks up on first use, and so is called as one.
template <class Function> class LateFunction {
public:
    constexpr LateFunction(SharedLibrary& (*library)(), const char* name)
        : library_(library), name_(name) {}

    operator Function*() const { // NOLINT(google-explicit-constructor)
        if (address_.load() == nullptr) {
            address_ = library_().get(name_);
        }
        return reinterpret_cast<Function*>(address_.load());
    }

private:
    SharedLibrary& (*library_)();
    const char* name_;
    mutable std::atomic<void*> address_ = nullptr;
};

/// For decltype: it drops attributes, of which g++ warns in a template argument.
template <class Function> LateFunction<Function> late_function_for(Function* declared);

/// Hides the C function `name` in this namespace by one from `library()`, of the same type.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define POWERTRAIN_LATE(library, name)                                                             \
    inline constinit const decltype(::powertrain::os::late_function_for(::name)) name {            \
        library, #name                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

} // namespace powertrain::os
