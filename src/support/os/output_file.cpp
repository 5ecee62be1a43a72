#include "support/output_file.hpp"

#include <optional>
#include <utility>

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/os/files.hpp"
#include "support/os/memory_file.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain {

struct OutputFile::State {
    ~State() {
        in_memory.reset();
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

    void keep(int opened) {
        if (opened < 0) {
            throw_system_error(path, "write");
        }
        descriptor = opened;
    }

    void open_pending() {
        keep(::open(pending.emplace(path).path().c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
    }

    /// A stream is opened late, since reserve() may yet send the data by way of a file.
    int opened() {
        if (descriptor < 0) {
            keep(destination.descriptor ? ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                        : ::open(destination.path.c_str(), O_WRONLY | O_CLOEXEC));
        }
        return descriptor;
    }

    [[nodiscard]] bool link_to(const std::filesystem::path& name) const {
        const std::string handle = concat("/proc/self/fd/", descriptor);
        return ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    }

    std::filesystem::path path;
    os::Destination destination;
    std::optional<PendingPath> pending;
    int descriptor = -1;
    bool nameless = false;
    std::optional<os::MemoryFile> in_memory;
};

OutputFile::OutputFile(std::filesystem::path path, const ForeignContent& foreign)
    : state_(std::make_unique<State>()) {
    State& state = *state_;
    state.path = std::move(path);
    state.destination = os::destination_of(state.path);
    if (state.destination.stream) {
        return;
    }
    if (std::error_code ignored; std::filesystem::is_directory(state.path, ignored)) {
        throw_system_error(state.path, "write", EISDIR);
    }
    check_replaceable(state.path, foreign);
    clear_abandoned_work(state.destination.path);
    // A file without a name leaves nothing behind, even after SIGKILL.
    if (::access("/proc/self/fd", X_OK) == 0) {
        state.descriptor = ::open(state.destination.path.parent_path().c_str(),
                                  O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    }
    state.nameless = state.descriptor >= 0;
    if (!state.nameless) {
        state.open_pending();
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(const void* data, std::size_t bytes) {
    const int descriptor = state_->opened();
    state_->write_all(data, bytes, [&](const char* rest, std::size_t count, std::size_t /*done*/) {
        return ::write(descriptor, rest, count);
    });
}

void OutputFile::reserve(std::uint64_t bytes) {
    State& state = *state_;
    if (state.descriptor < 0) {
        state.open_pending();
    }
    constexpr std::uint64_t least_shared = std::uint64_t{16} << 20U;
    if (bytes >= least_shared && os::is_in_memory(state.descriptor)) {
        if (struct statvfs room{}; ::fstatvfs(state.descriptor, &room) == 0 && room.f_blocks > 0 &&
                                   room.f_bavail * room.f_frsize < bytes) {
            throw_system_error(state.path, "write", ENOSPC);
        }
        state.in_memory.emplace(state.descriptor, bytes);
    } else if (::fallocate(state.descriptor, 0, 0, static_cast<off_t>(bytes)) != 0 &&
               (errno == ENOSPC || errno == EFBIG || errno == EDQUOT)) {
        throw_system_error(state.path, "write");
    }
}

void OutputFile::write_at(std::uint64_t position, const void* data, std::size_t bytes) {
    if (state_->in_memory && state_->in_memory->write_at(position, data, bytes)) {
        return;
    }
    state_->write_all(data, bytes, [&](const char* rest, std::size_t count, std::size_t done) {
        return ::pwrite(state_->descriptor, rest, count, static_cast<off_t>(position + done));
    });
}

void OutputFile::commit() {
    State& state = *state_;
    state.in_memory.reset();
    if (state.nameless && !state.link_to(state.destination.path) &&
        !state.link_to(state.pending.emplace(state.path).path())) {
        throw_system_error(state.path, "write");
    }
    state.opened();
    // Network file systems report a full disk only here.
    if (::close(std::exchange(state.descriptor, -1)) != 0) {
        throw_system_error(state.path, "write");
    }
    if (state.pending) {
        state.pending->commit();
        state.pending.reset();
    }
}

void write_file(const std::filesystem::path& path, std::string_view content,
                const ForeignContent& foreign) {
    OutputFile file(path, foreign);
    file.write(content);
    file.commit();
}

void check_output(const std::filesystem::path& path, const ForeignContent& foreign) {
    const OutputFile trial(path, foreign);
}

} // namespace powertrain
