#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace powertrain::io {

struct PictureListing {
    std::vector<std::filesystem::path> pictures{};
    /// Files of a folder that could be resized alone, but are not taken for its pictures.
    std::vector<std::filesystem::path> left_out{};
};

/// Whether it is a folder or a list.
bool names_several_pictures(const std::filesystem::path& input);

/// list_pictures, without what an earlier run has left at `output`.
PictureListing find_pictures(const std::filesystem::path& folder_or_list,
                             const std::filesystem::path& output, const std::string& encoding);

} // namespace powertrain::io
