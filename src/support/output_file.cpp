#include "support/output_file.hpp"

#include <optional>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain {

struct OutputFile::State {
    ~State() {
        if (descriptor >= 0) {
            ::close(descriptor);
        }
    }

    /// Repeats `write_some(data, bytes, done)` until all is written.
    template <class Write> void write_all(const void* data, std::size_t bytes, Write write_some) {
        for (std::size_t done = 0; done < bytes;) {
            const ssize_t count =
                write_some(static_cast<const char*>(data) + done, bytes - done, done);
            if (count < 0 && errno != EINTR) {
                throw_system_error(path, "write");
            }
            done += count < 0 ? 0 : static_cast<std::size_t>(count);
        }
    }

    std::filesystem::path path;
    std::optional<PendingPath> pending;
    int descriptor = -1;
    bool nameless = false;
};

OutputFile::OutputFile(std::filesystem::path path) : state_(std::make_unique<State>()) {
    State& state = *state_;
    state.path = std::move(path);
    std::error_code ignored;
    const std::filesystem::file_status existing = std::filesystem::status(state.path, ignored);
    if (std::filesystem::exists(existing) && !std::filesystem::is_regular_file(existing)) {
        // A pipe or a device such as /dev/stdout is written to, never replaced. A folder fails
        // here.
        state.descriptor = ::open(state.path.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        // A file without a name leaves nothing behind, even after SIGKILL.
        const std::filesystem::path folder = resolve_target(state.path).parent_path();
        if (::access("/proc/self/fd", X_OK) == 0) {
            state.descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        }
        state.nameless = state.descriptor >= 0;
        if (!state.nameless) {
            const std::filesystem::path& pending = state.pending.emplace(state.path).path();
            state.descriptor = ::open(pending.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
        }
    }
    if (state.descriptor < 0) {
        throw_system_error(state.path, "write");
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(const void* data, std::size_t bytes) {
    state_->write_all(data, bytes, [&](const char* rest, std::size_t count, std::size_t /*done*/) {
        return ::write(state_->descriptor, rest, count);
    });
}

void OutputFile::write_at(std::uint64_t position, const void* data, std::size_t bytes) {
    state_->write_all(data, bytes, [&](const char* rest, std::size_t count, std::size_t done) {
        return ::pwrite(state_->descriptor, rest, count, static_cast<off_t>(position + done));
    });
}

void OutputFile::commit() {
    State& state = *state_;
    if (state.nameless) {
        const std::string handle = concat("/proc/self/fd/", state.descriptor);
        const std::filesystem::path& pending = state.pending.emplace(state.path).path();
        if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, pending.c_str(), AT_SYMLINK_FOLLOW) != 0) {
            throw_system_error(state.path, "write");
        }
    }
    // Network file systems report a full disk only here.
    if (::close(std::exchange(state.descriptor, -1)) != 0) {
        throw_system_error(state.path, "write");
    }
    if (state.pending) {
        state.pending->commit();
        state.pending.reset();
    }
}

void write_file(const std::filesystem::path& path, std::string_view content) {
    OutputFile file(path);
    file.write(content);
    file.commit();
}

} // namespace powertrain
