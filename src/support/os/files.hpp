#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>

// What std::filesystem does not tell or do.
namespace powertrain::os {

/// The same for every name of one file. Once that is deleted, another may be given the same.
struct FileIdentity {
    std::uint64_t device;
    std::uint64_t number;

    auto operator<=>(const FileIdentity&) const = default; // NOLINT(*-use-nullptr)
};

/// Nothing unless the path leads to a regular file.
std::optional<FileIdentity> identity_of(const std::filesystem::path& path);

/// Whether this user may not write it, or nobody may: that holds for an administrator too.
bool is_read_only(const std::filesystem::path& path);

/// Whether this user may make files in the folder, after making the folder if need be.
bool can_create_in(const std::filesystem::path& folder);

/// Whether this errno stands for a full disk, a quota or a limit on the size of files.
bool is_lack_of_room(int code);

/// A lasting folder among the temporary files that no other user can write. Empty if there is none.
std::filesystem::path private_temp_folder(const char* name);

/// Where a path leads once links are followed, also one to a file that does not exist yet.
struct Destination {
    std::filesystem::path path;
    /// Set for a name such as /dev/stdout, whatever the descriptor stands for.
    std::optional<int> descriptor{};
    /// A descriptor, a pipe or a device: written to in order, and never replaced.
    bool stream = false;
};

Destination destination_of(const std::filesystem::path& path);

/// Waits until a file, or all files in a folder, are on the disk. `name` is for errors.
void sync_to_disk(const std::filesystem::path& path, const std::filesystem::path& name);

} // namespace powertrain::os
