#pragma once

#include <filesystem>

namespace powertrain {

/// OutputFile's promise for a library that wants a path (GDAL, HDF5), or for an output that is a
/// folder. The work happens in a hidden, locked folder beside the target, which goes away with
/// this object; one that a killed process left is taken over by the next run.
class PendingPath {
public:
    explicit PendingPath(const std::filesystem::path& target);
    PendingPath(const PendingPath&) = delete;
    PendingPath& operator=(const PendingPath&) = delete;
    ~PendingPath();

    /// Where to create the file or folder. It has the target's file name and does not exist yet.
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

    /// A folder on the same disk for scratch files, which are never committed.
    [[nodiscard]] const std::filesystem::path& scratch() const noexcept { return scratch_; }

    /// Moves path() to the target in one step. An existing folder is replaced whole, so the caller
    /// first makes sure that it holds nothing but an earlier result.
    void commit();

private:
    std::filesystem::path name_;
    std::filesystem::path target_;
    std::filesystem::path workspace_;
    std::filesystem::path scratch_;
    std::filesystem::path path_;
    int lock_ = -1;
};

/// The absolute path that writing to `path` replaces: symbolic links are followed, not overwritten.
std::filesystem::path resolve_target(const std::filesystem::path& path);

/// Removes the workspaces of every PendingPath alive, for a process about to end on a signal.
void discard_pending_paths() noexcept;

} // namespace powertrain
