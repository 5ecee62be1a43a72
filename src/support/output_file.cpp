#include "support/output_file.hpp"

#include <optional>
#include <utility>

#include "support/file_errors.hpp"
#include "support/os/descriptors.hpp"
#include "support/os/memory_file.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain {

struct OutputFile::State {
    ~State() {
        in_memory.reset();
        if (descriptor >= 0) {
            os::close_file(descriptor);
        }
    }

    /// Repeats `write_some(data, bytes, done)` until all is written.
    template <class Write> void write_all(const void* data, std::size_t bytes, Write write_some) {
        for (std::size_t done = 0; done < bytes;) {
            const std::ptrdiff_t count =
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

    void open_pending() { keep(os::create_file(pending.emplace(path).path())); }

    /// A stream is opened late, since reserve() may yet send the data by way of a file.
    int opened() {
        if (descriptor < 0) {
            keep(os::open_stream(destination));
        }
        return descriptor;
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
    state.descriptor = os::create_nameless(state.destination.path.parent_path());
    state.nameless = state.descriptor >= 0;
    if (!state.nameless) {
        state.open_pending();
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(const void* data, std::size_t bytes) {
    const int descriptor = state_->opened();
    state_->write_all(data, bytes, [&](const char* rest, std::size_t count, std::size_t /*done*/) {
        return os::write_next(descriptor, rest, count);
    });
}

void OutputFile::reserve(std::uint64_t bytes) {
    State& state = *state_;
    if (state.descriptor < 0) {
        state.open_pending();
    }
    constexpr std::uint64_t least_shared = std::uint64_t{16} << 20U;
    if (bytes >= least_shared && os::is_in_memory(state.descriptor)) {
        if (!os::has_room_for(state.descriptor, bytes)) {
            throw_system_error(state.path, "write", ENOSPC);
        }
        state.in_memory.emplace(state.descriptor, bytes);
    } else if (!os::allocate(state.descriptor, bytes)) {
        throw_system_error(state.path, "write");
    }
}

void OutputFile::write_at(std::uint64_t position, const void* data, std::size_t bytes) {
    if (state_->in_memory && state_->in_memory->write_at(position, data, bytes)) {
        return;
    }
    state_->write_all(data, bytes, [&](const char* rest, std::size_t count, std::size_t done) {
        return os::write_at(state_->descriptor, position + done, rest, count);
    });
}

void OutputFile::commit() {
    State& state = *state_;
    state.in_memory.reset();
    if (state.nameless && !os::give_name(state.descriptor, state.destination.path) &&
        !os::give_name(state.descriptor, state.pending.emplace(state.path).path())) {
        throw_system_error(state.path, "write");
    }
    state.opened();
    // Network file systems report a full disk only here.
    if (!os::close_file(std::exchange(state.descriptor, -1))) {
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
