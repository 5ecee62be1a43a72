#include "support/os/byte_streams.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>

#include <poll.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/job_files.hpp"

namespace powertrain::os {
namespace {

struct StreamCloser {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

using OpenStream = std::unique_ptr<std::FILE, StreamCloser>;

} // namespace

void read_blocks(const std::filesystem::path& path, const std::string& name,
                 FunctionRef<void(std::string_view bytes, bool more)> sink) {
    const OpenStream file(path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"));
    if (!file && path != "-") {
        throw_system_error(path, "open");
    }
    note_input(file ? path : "/dev/stdin");
    pollfd input{file ? fileno(file.get()) : STDIN_FILENO, POLLIN, 0};
    std::string block(std::size_t{1} << 18U, '\0');
    while (true) {
        if (::poll(&input, 1, 100) <= 0) {
            sink({}, false);
            continue;
        }
        const ssize_t count = ::read(input.fd, block.data(), block.size());
        if (count == 0) {
            return;
        }
        if (count > 0) {
            sink({block.data(), static_cast<std::size_t>(count)}, ::poll(&input, 1, 0) > 0);
        } else if (errno != EAGAIN && errno != EINTR) {
            throw_system_error(name, "read");
        }
    }
}

void append_to_file(const std::filesystem::path& path, std::string_view bytes) {
    const OpenStream file(std::fopen(path.c_str(), "abe"));
    if (!file || std::setvbuf(file.get(), nullptr, _IONBF, 0) != 0 ||
        std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) {
        throw_system_error(path, "write");
    }
}

} // namespace powertrain::os
