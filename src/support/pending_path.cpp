#include "support/pending_path.hpp"

#include <cstdio>
#include <mutex>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

namespace fs = std::filesystem;

/// Process-wide because signals are; it holds no OpenCL handle.
struct LiveWorkspaces {
    std::mutex mutex;
    std::set<fs::path> folders;
};

LiveWorkspaces& live_workspaces() {
    static auto* const live = new LiveWorkspaces; // Never destroyed: a signal may come during exit.
    return *live;
}

/// Creates or takes over `folder` and returns its locked descriptor, or -1 if it is someone else's.
int claim_workspace(const fs::path& folder, const fs::path& target) {
    const bool created = ::mkdir(folder.c_str(), 0700) == 0;
    if (!created && errno != EEXIST) {
        throw_system_error(target, "write");
    }
    const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        return -1;
    }
    // On a file system without locks, a folder is ours only if we made it.
    const bool locked =
        ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || (created && errno != EWOULDBLOCK);
    struct stat held {};
    struct stat named {};
    if (locked && ::fstat(descriptor, &held) == 0 && ::lstat(folder.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino && (created || held.st_uid == ::geteuid())) {
        return descriptor;
    }
    ::close(descriptor);
    return -1;
}

void replace_folder(const fs::path& fresh, const fs::path& target, const fs::path& aside,
                    std::error_code& error) {
    if (::renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) {
        return;
    }
    fs::rename(target, aside, error);
    if (!error) {
        fs::rename(fresh, target, error);
        if (error) {
            std::error_code ignored;
            fs::rename(aside, target, ignored);
        }
    }
}

} // namespace

fs::path resolve_target(const fs::path& path) {
    std::error_code error;
    fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
    if (error || path.empty()) {
        throw_system_error(path, "write", error ? error.value() : ENOENT);
    }
    return target.has_filename() ? target : target.parent_path();
}

PendingPath::PendingPath(const fs::path& target) : name_(target), target_(resolve_target(target)) {
    std::error_code error;
    if (fs::is_other(target_, error)) {
        throw FileError(name_.string(), "cannot write: it is not a regular file");
    }
    constexpr std::size_t longest_stem = 200; // Leaves room for the suffix in a 255-byte name.
    const std::string stem = target_.filename().string().substr(0, longest_stem);
    LiveWorkspaces& live = live_workspaces();
    const std::lock_guard lock(live.mutex);
    for (int slot = 0; lock_ < 0; ++slot) {
        if (slot == 4096) {
            throw_system_error(name_, "write", EBUSY);
        }
        workspace_ = target_.parent_path() / concat('.', stem, '.', slot, ".partial");
        lock_ = claim_workspace(workspace_, name_);
    }
    scratch_ = workspace_ / "scratch";
    path_ = workspace_ / "result" / target_.filename();
    for (const fs::path& folder : {scratch_, path_.parent_path()}) {
        fs::remove_all(folder, error);
        if (::mkdir(folder.c_str(), 0777) != 0) {
            const int code = errno;
            fs::remove_all(workspace_, error);
            ::close(lock_);
            throw_system_error(name_, "write", code);
        }
    }
    live.folders.insert(workspace_);
}

PendingPath::~PendingPath() {
    LiveWorkspaces& live = live_workspaces();
    const std::lock_guard lock(live.mutex);
    std::error_code ignored;
    fs::remove_all(workspace_, ignored);
    ::close(lock_);
    live.folders.erase(workspace_);
}

void PendingPath::commit() {
    const std::lock_guard lock(live_workspaces().mutex);
    std::error_code ignored;
    const fs::file_status existing = fs::status(target_, ignored);
    const fs::file_status fresh = fs::status(path_, ignored);
    if (fs::exists(existing) && existing.type() == fresh.type()) {
        fs::permissions(path_, existing.permissions(), ignored);
    }
    std::error_code error;
    if (fs::is_directory(existing) && fs::is_directory(fresh)) {
        replace_folder(path_, target_, scratch_ / ".replaced", error);
    } else {
        fs::rename(path_, target_, error);
    }
    if (error) {
        throw_system_error(name_, "write", error.value());
    }
}

void discard_pending_paths() noexcept {
    LiveWorkspaces& live = live_workspaces();
    live.mutex.lock(); // Never released, so that nothing is committed or begun after this.
    for (const fs::path& folder : live.folders) {
        std::error_code error;
        // Other threads may still be adding files.
        for (int attempt = 0; attempt < 100 && fs::exists(folder, error); ++attempt) {
            fs::remove_all(folder, error);
        }
    }
}

} // namespace powertrain
