#include "support/pending_path.hpp"

#include <algorithm>
#include <vector>

#include "support/file_errors.hpp"
#include "support/input_file.hpp"
#include "support/os/descriptors.hpp"
#include "support/os/live_workspaces.hpp"
#include "support/os/process.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

namespace fs = std::filesystem;

/// For what cannot be replaced in one step. The old one is put back on failure.
bool replace_in_two_steps(const fs::path& fresh, const fs::path& target, const fs::path& aside) {
    if (!os::move_over(target, aside)) {
        return false;
    }
    if (os::move_over(fresh, target)) {
        return true;
    }
    const int cause = errno;
    os::move_over(aside, target);
    errno = cause;
    return false;
}

bool replace_path(const fs::path& fresh, const fs::path& target, const fs::path& aside) {
    std::error_code ignored;
    if (fs::is_directory(fresh, ignored) && fs::is_directory(target, ignored)) {
        return os::exchange_paths(fresh, target) || replace_in_two_steps(fresh, target, aside);
    }
    // Windows lets a file that is being read be moved, but not replaced.
    const bool two_files = os::on_windows && fs::is_regular_file(fresh, ignored) &&
                           fs::is_regular_file(target, ignored);
    return os::move_over(fresh, target) ||
           (two_files && replace_in_two_steps(fresh, target, aside));
}

fs::path workspace_of(const fs::path& target, int slot) {
    const std::string name = target.filename().string();
    std::size_t length = 200; // Leaves room for the suffix in a 255-byte name.
    while (length > 0 && length < name.size() && (name[length] & 0xC0) == 0x80) {
        --length; // It would cut a character of UTF-8.
    }
    return target.parent_path() / concat('.', name.substr(0, length), '.', slot, ".partial");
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
            if (const int held = os::lock_folder(folder, false); held >= 0) {
                os::remove_tree(folder);
                os::close_file(held);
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
    const os::LiveWorkspaces live;
    for (int slot = 0; lock_ < 0; ++slot) {
        if (slot == 4096) {
            throw_system_error(name_, "write", EBUSY);
        }
        workspace_ = workspace_of(target_, slot);
        const bool created = os::make_folder(workspace_, true);
        if (!created && errno != EEXIST) {
            throw_system_error(name_, "write");
        }
        lock_ = os::lock_folder(workspace_, created);
    }
    scratch_ = workspace_ / "scratch";
    path_ = workspace_ / "result" / target_.filename();
    for (const fs::path& folder : {scratch_, path_.parent_path()}) {
        os::remove_tree(folder);
        if (!os::make_folder(folder, false)) {
            const int code = errno;
            os::remove_tree(workspace_);
            os::close_file(lock_);
            throw_system_error(name_, "write", code);
        }
    }
    live.add(workspace_);
}

PendingPath::~PendingPath() {
    const os::LiveWorkspaces live;
    os::remove_tree(workspace_);
    os::close_file(lock_);
    live.drop(workspace_);
}

fs::path PendingPath::place_for(const fs::path& relative) const {
    std::error_code unknown;
    if (fs::path whole = path_ / relative; fs::is_directory(whole.parent_path(), unknown)) {
        return whole;
    }
    fs::path place = path_;
    for (const fs::path& part : relative) {
        if (!os::make_folder(place, false) && errno != EEXIST) {
            throw_system_error(name_, "write");
        }
        place /= part;
    }
    return place;
}

void PendingPath::commit() {
    if (stream_) {
        copy_to_stream(path_, name_);
        return;
    }
    check_replaceable(name_); // The job may have read it since.
    prepare_to_replace(path_, target_, name_);
    const os::LiveWorkspaces locked;
    if (!replace_path(path_, target_, scratch_ / ".replaced")) {
        throw_system_error(name_, "write");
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
    if (!fs::exists(target_, error) && os::move_over(path_, target_)) {
        return;
    }
    for (const fs::path& file : files) {
        fs::create_directories((target_ / file).parent_path(), error);
        if (!os::move_over(path_ / file, target_ / file)) {
            throw_system_error(name_, "write");
        }
    }
}

} // namespace powertrain
