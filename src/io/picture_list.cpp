#include <powertrain/io/resize.hpp>

#include <algorithm>
#include <array>
#include <string_view>

#include <powertrain/io/picture.hpp>

#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

using PathList = std::vector<std::filesystem::path>;

/// Also those that this build cannot read: an error that names one beats a batch that lacks it.
bool looks_like_picture(const std::filesystem::path& path) {
    constexpr std::array<std::string_view, 12> others{".tif", ".tiff", ".bmp",  ".gif",
                                                      ".jp2", ".pgm",  ".ppm",  ".jfif",
                                                      ".jxl", ".avif", ".heic", ".heif"};
    return is_picture_path(path) ||
           std::find(others.begin(), others.end(), extension_of(path)) != others.end();
}

PathList pictures_in_folder(const std::filesystem::path& folder) {
    PathList pictures;
    PathList arrays;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::filesystem::path& path = entry->path();
        std::error_code unknown;
        if (path.filename().string().starts_with('.') || entry->is_directory(unknown)) {
            continue;
        }
        if (looks_like_picture(path)) {
            pictures.push_back(path);
        } else if (extension_of(path) == ".npy") {
            arrays.push_back(path);
        }
    }
    if (error) {
        throw FileError(folder.string(), "cannot list the folder: " + error.message());
    }
    PathList& found = pictures.empty() ? arrays : pictures;
    std::sort(found.begin(), found.end());
    return std::move(found);
}

PathList pictures_in_list(const std::filesystem::path& list) {
    constexpr std::size_t max_list_bytes = std::size_t{1} << 30U;
    const std::string content = read_file(list, max_list_bytes);
    if (content.find('\0') != std::string::npos) {
        throw FileError(list.string(),
                        "a list of pictures must be UTF-8 text, not UTF-16 or binary");
    }
    std::string_view text = content;
    if (text.starts_with("\xef\xbb\xbf")) {
        text.remove_prefix(3);
    }
    PathList pictures;
    for (std::string_view line : split(text, text.find('\n') == text.npos ? '\r' : '\n')) {
        line = trim(line);
        if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"')) {
            line = line.substr(1, line.size() - 2);
        }
        if (line.empty() || line.starts_with("# ")) {
            continue;
        }
        // `ls photos/* > photos/list.txt` names its files from the working folder.
        const std::filesystem::path beside = list.parent_path() / line;
        std::error_code unknown;
        const bool from_here =
            !std::filesystem::exists(beside, unknown) && std::filesystem::exists(line, unknown);
        pictures.push_back(from_here ? std::filesystem::path(line) : beside);
    }
    return pictures;
}

} // namespace

PathList list_pictures(const std::filesystem::path& folder_or_list) {
    std::error_code unknown;
    PathList pictures = std::filesystem::is_directory(folder_or_list, unknown)
                            ? pictures_in_folder(folder_or_list)
                            : pictures_in_list(folder_or_list);
    if (pictures.empty()) {
        throw FileError(folder_or_list.string(), "there are no pictures in it");
    }
    return pictures;
}

} // namespace powertrain::io
