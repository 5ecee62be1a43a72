#include "io/tiff/file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <powertrain/error.hpp>

#include "support/os/files.hpp"
#include "support/text.hpp"

namespace powertrain::io::tiff {
namespace {

int keep_first_error(TIFF* /*file*/, void* cause, const char* /*function*/, const char* format,
                     va_list arguments) {
    const int code = errno;
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    if (auto& text = *static_cast<std::string*>(cause); text.empty()) {
        const bool full = os::is_lack_of_room(code);
        text = full ? std::generic_category().message(code) : message.data();
    }
    return 1;
}

/// Cameras add tags of their own, which libtiff would warn of.
int ignore_warning(TIFF* /*file*/, void* /*data*/, const char* /*function*/, const char* /*format*/,
                   va_list /*arguments*/) {
    return 1;
}

} // namespace

File::File(const std::filesystem::path& path, std::string name, const char* mode)
    : name_(std::move(name)) {
    TIFFOpenOptions* const options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_first_error, &cause_);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_warning, nullptr);
    errno = 0;
#ifdef _WIN32
    handle_ = TIFFOpenWExt(path.c_str(), mode, options);
#else
    handle_ = TIFFOpenExt(path.c_str(), mode, options);
#endif
    TIFFOpenOptionsFree(options);
    check(handle_ != nullptr, *mode == 'w' ? "cannot write" : "cannot open as a TIFF");
    cause_.clear(); // What it got over is no cause of a later failure.
}

File::~File() {
    TIFFClose(handle_);
}

void File::check(bool succeeded, const char* problem) const {
    if (!succeeded) {
        throw FileError(name_, concat(problem, cause_.empty() ? "" : ": ", cause_));
    }
}

} // namespace powertrain::io::tiff
