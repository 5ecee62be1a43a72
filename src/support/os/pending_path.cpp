#include "support/pending_path.hpp"

#include <cstdio>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/input_file.hpp"
#include "support/os/files.hpp"
#include "support/os/live_workspaces.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

namespace fs = std::filesystem;

/// The locked descriptor of `folder`, or -1 if it is someone else's.
int lock_workspace(const fs::path& folder, bool created) {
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

fs::path workspace_of(const fs::path& target, int slot) {
    constexpr std::size_t longest_stem = 200; // Leaves room for the suffix in a 255-byte name.
    return target.parent_path() /
           concat('.', target.filename().string().substr(0, longest_stem), '.', slot, ".partial");
}

void copy_to_stream(const fs::path& file, const fs::path& stream) {
    const InputFile source(file);
    OutputFile out(stream);
    std::vector<char> buffer(std::size_t{1} << 20U);
    for (std::uint64_t done = 0; done < source.size(); done += buffer.size()) {
        buffer.resize(std::min<std::uint64_t>(buffer.size(), source.size() - done));
        source.read_at(done, buffer.data(), buffer.size());
        out.write(buffer.data(), buffer.size());
    }
    out.commit();
}

/// What a crash must not take with the old file is on the disk before the name changes hands.
void prepare_to_replace(const fs::path& fresh, const fs::path& target, const fs::path& name) {
    std::error_code ignored;
    const fs::file_status existing = fs::status(target, ignored);
    if (fs::exists(existing)) {
        os::sync_to_disk(fresh, name);
        if (existing.type() == fs::status(fresh, ignored).type()) {
            fs::permissions(fresh, existing.permissions(), ignored);
        }
    }
}

PendingPath::Beside checked(const fs::path& target, const ForeignContent& foreign) {
    if (!os::destination_of(target).stream) {
        check_replaceable(target, foreign);
    }
    return {target};
}

} // namespace

void clear_abandoned_work(const fs::path& target) {
    constexpr int longest_gap = 4; // Slots are taken from 0 up.
    std::error_code ignored;
    for (int slot = 0, gap = 0; gap < longest_gap; ++slot, ++gap) {
        const fs::path folder = workspace_of(target, slot);
        if (fs::is_directory(folder, ignored)) {
            gap = -1;
            const os::LiveWorkspaces locked;
            if (const int held = lock_workspace(folder, false); held >= 0) {
                fs::remove_all(folder, ignored);
                ::close(held);
            }
        }
    }
}

PendingPath::PendingPath(const fs::path& target, const ForeignContent& foreign)
    : PendingPath(checked(target, foreign)) {}

PendingPath::PendingPath(const Beside& beside) : name_(beside.target) {
    const os::Destination destination = os::destination_of(name_);
    stream_ = destination.stream;
    target_ = stream_ ? fs::temp_directory_path() / name_.filename() : destination.path;
    clear_abandoned_work(target_);
    std::error_code error;
    const os::LiveWorkspaces live;
    for (int slot = 0; lock_ < 0; ++slot) {
        if (slot == 4096) {
            throw_system_error(name_, "write", EBUSY);
        }
        workspace_ = workspace_of(target_, slot);
        const bool created = ::mkdir(workspace_.c_str(), 0700) == 0;
        if (!created && errno != EEXIST) {
            throw_system_error(name_, "write");
        }
        lock_ = lock_workspace(workspace_, created);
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
    live.add(workspace_);
}

PendingPath::~PendingPath() {
    const os::LiveWorkspaces live;
    std::error_code ignored;
    fs::remove_all(workspace_, ignored);
    ::close(lock_);
    live.drop(workspace_);
}

void PendingPath::commit() {
    if (stream_) {
        copy_to_stream(path_, name_);
        return;
    }
    check_replaceable(name_); // The job may have read it since.
    prepare_to_replace(path_, target_, name_);
    const os::LiveWorkspaces locked;
    std::error_code error;
    if (fs::is_directory(path_, error) && fs::is_directory(target_, error)) {
        replace_folder(path_, target_, scratch_ / ".replaced", error);
    } else {
        fs::rename(path_, target_, error);
    }
    if (error) {
        throw_system_error(name_, "write", error.value());
    }
}

void PendingPath::merge(const ForeignContent& foreign) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
        if (!entry.is_directory()) {
            const fs::path& file = files.emplace_back(entry.path().lexically_relative(path_));
            check_replaceable(name_ / file, foreign);
            prepare_to_replace(path_ / file, target_ / file, name_);
        }
    }
    const os::LiveWorkspaces locked;
    // A new folder appears whole; this fails on one that holds anything.
    std::error_code error;
    if (!fs::exists(target_, error) && (fs::rename(path_, target_, error), !error)) {
        return;
    }
    for (const fs::path& file : files) {
        fs::create_directories((target_ / file).parent_path(), error);
        if (fs::rename(path_ / file, target_ / file, error); error) {
            throw_system_error(name_, "write", error.value());
        }
    }
}

} // namespace powertrain
