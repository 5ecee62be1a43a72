#include "support/os/live_workspaces.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <set>
#include <string_view>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "support/function_ref.hpp"
#include "support/os/per_process.hpp"
#include "support/os/signals.hpp"

namespace powertrain::os {

struct LiveWorkspaces::List {
    std::mutex mutex;
    std::set<std::filesystem::path> folders;
};

namespace {

/// A signal may come during exit, and a forked child must leave its parent's folders alone.
using OwnWorkspaces = PerProcess<LiveWorkspaces::List>;

/// Gives `visit` each name in the open folder, and closes that.
void list_and_close(int folder, FunctionRef<void(const char*)> visit) {
#ifdef __linux__
    // With system calls alone, since a handler may have interrupted malloc.
    alignas(dirent64) std::array<char, 1024> entries;
    for (long bytes = 0;
         (bytes = ::syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
        for (long at = 0; at < bytes;) {
            const auto* const entry = reinterpret_cast<const dirent64*>(entries.data() + at);
            visit(entry->d_name);
            at += entry->d_reclen;
        }
    }
#else
    if (DIR* const entries = ::fdopendir(folder)) {
        while (const dirent* const entry = ::readdir(entries)) {
            visit(entry->d_name);
        }
        ::closedir(entries);
        return;
    }
#endif
    ::close(folder);
}

bool remove_tree_at(int parent, const char* name) {
    if (::unlinkat(parent, name, 0) == 0 || errno == ENOENT) {
        return true;
    }
    const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    list_and_close(folder, [&](const char* entry) {
        if (const std::string_view word = entry; word != "." && word != "..") {
            remove_tree_at(folder, entry);
        }
    });
    return ::unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

void remove_listed_workspaces(const LiveWorkspaces::List& list) {
    for (const std::filesystem::path& folder : list.folders) {
        // Other threads may still be adding files.
        for (int attempt = 0; attempt < 100 && !remove_tree_at(AT_FDCWD, folder.c_str());
             ++attempt) {
        }
    }
}

/// The lock is never given back. Its holder is another thread, but may need the malloc that this
/// one was in, so the wait is bounded.
void remove_workspaces_on_signal() {
    LiveWorkspaces::List* const list = OwnWorkspaces::existing();
    if (list == nullptr) {
        return;
    }
    constexpr timespec millisecond{0, 1'000'000};
    for (int waited = 0; waited < 5000 && !list->mutex.try_lock(); ++waited) {
        ::nanosleep(&millisecond, nullptr);
    }
    remove_listed_workspaces(*list);
}

LiveWorkspaces::List& started_workspace_list() {
    // PoCL's compiler calls exit() when the disk is full.
    [[maybe_unused]] static const int registered = std::atexit([] {
        const LiveWorkspaces locked;
        remove_listed_workspaces(OwnWorkspaces::get());
    });
    return OwnWorkspaces::get();
}

} // namespace

LiveWorkspaces::LiveWorkspaces() : list_(started_workspace_list()) {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &blocked_before_);
    list_.mutex.lock();
    if (list_.folders.empty()) {
        act_before_default_endings(remove_workspaces_on_signal);
    }
}

LiveWorkspaces::~LiveWorkspaces() {
    if (list_.folders.empty()) {
        keep_default_endings();
    }
    list_.mutex.unlock();
    ::pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
}

void LiveWorkspaces::add(const std::filesystem::path& folder) const {
    list_.folders.insert(folder);
}

void LiveWorkspaces::drop(const std::filesystem::path& folder) const {
    list_.folders.erase(folder);
}

} // namespace powertrain::os
