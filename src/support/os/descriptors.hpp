#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "support/os/files.hpp"

// The system calls behind InputFile, OutputFile and PendingPath. A failure is -1 or false, with its
// cause in errno.
namespace powertrain::os {

/// It does not wait for a named pipe's writer.
int open_to_read(const std::filesystem::path& path);
int create_file(const std::filesystem::path& path);
int open_stream(const Destination& destination);
bool close_file(int descriptor);

/// A new file that the system deletes when its process ends, however it does.
int create_nameless(const std::filesystem::path& folder);
/// Keeps such a file. It fails if the name is taken.
bool give_name(int descriptor, const std::filesystem::path& name);

/// Nothing unless it is a regular file.
std::optional<std::uint64_t> size_of_file(int descriptor);

/// Each returns the number of bytes moved, which may be fewer than asked.
std::ptrdiff_t read_at(int descriptor, std::uint64_t position, void* data, std::size_t bytes);
std::ptrdiff_t write_at(int descriptor, std::uint64_t position, const void* data,
                        std::size_t bytes);
std::ptrdiff_t write_next(int descriptor, const void* data, std::size_t bytes);

/// Sets room aside where the file system can. It fails only for lack of room.
bool allocate(int descriptor, std::uint64_t bytes);

bool make_folder(const std::filesystem::path& folder, bool for_owner_alone);
/// A descriptor that holds the folder's lock until it is closed; -1 if that is someone else's.
int lock_folder(const std::filesystem::path& folder, bool created);
/// As much as can be. It follows no link.
void remove_tree(const std::filesystem::path& path);

/// Renames, replacing a file or an empty folder.
bool move_over(const std::filesystem::path& fresh, const std::filesystem::path& target);
/// Lets two paths trade places in one step, which few file systems can.
bool exchange_paths(const std::filesystem::path& first, const std::filesystem::path& second);

} // namespace powertrain::os
