#pragma once

#include <filesystem>

#include "support/job_files.hpp"

namespace powertrain {

/// OutputFile's promise for a library that wants a path (GDAL, HDF5), or for an output that is a
/// folder. The work happens in a hidden, locked folder beside the target, which goes away with
/// this object or its process; one that SIGKILL left is cleared by the next run.
class PendingPath {
public:
    /// Throws at once unless check_replaceable allows it.
    explicit PendingPath(const std::filesystem::path& target, const ForeignContent& foreign = {});
    /// For scratch() alone, or for merge(): it leaves the target unchecked.
    struct Beside {
        std::filesystem::path target;
    };
    explicit PendingPath(const Beside& beside);
    PendingPath(const PendingPath&) = delete;
    PendingPath& operator=(const PendingPath&) = delete;
    ~PendingPath();

    /// Where to create the file or folder. It has the target's file name and does not exist yet.
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

    /// Where to create a file below the folder path(), once this has made the folders on the way.
    /// Unlike create_directories, it cannot bring back a workspace that a signal has just removed.
    [[nodiscard]] std::filesystem::path place_for(const std::filesystem::path& relative) const;

    /// A folder on the same disk for scratch files, which are never committed.
    [[nodiscard]] const std::filesystem::path& scratch() const noexcept { return scratch_; }

    /// Moves path() to the target in one step. An existing folder is replaced whole.
    void commit();

    /// Moves the files in the folder path() into the target folder, beside those that it holds.
    /// None is moved unless check_replaceable allows all. Other processes may do the same at once.
    void merge(const ForeignContent& foreign);

private:
    std::filesystem::path name_;
    std::filesystem::path target_;
    std::filesystem::path workspace_;
    std::filesystem::path scratch_;
    std::filesystem::path path_;
    bool stream_ = false;
    int lock_ = -1;
};

/// Removes the workspaces that killed processes left beside this absolute path.
void clear_abandoned_work(const std::filesystem::path& target);

} // namespace powertrain
