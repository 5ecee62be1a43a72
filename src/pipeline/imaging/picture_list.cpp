#include "pipeline/imaging/picture_list.hpp"

#include <algorithm>
#include <set>

#include <powertrain/io/resize.hpp>

#include "io/picture_formats.hpp"
#include "io/raster_formats.hpp"
#include "io/text_lines.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

namespace fs = std::filesystem;

bool is_hidden(const fs::path& path) {
    return path.filename().string().starts_with('.');
}

bool is_same_file(const fs::path& first, const fs::path& second) {
    std::error_code absent;
    return fs::equivalent(first, second, absent);
}

/// Follows links, but into no folder that it is already in.
void collect_files(const fs::path& folder, const fs::path& output, std::set<fs::path> above,
                   std::vector<fs::path>& files) {
    std::error_code error;
    if (!above.insert(fs::canonical(folder, error)).second) {
        return;
    }
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        if (std::error_code unknown; !entry->is_directory(unknown)) {
            files.push_back(entry->path());
        } else if (!is_hidden(entry->path()) && !is_same_file(entry->path(), output)) {
            collect_files(entry->path(), output, above, files);
        }
    }
    if (error) {
        throw FileError(folder.string(), "cannot list the folder: " + error.message());
    }
}

enum class FolderEntry { picture, array, readable, other };

/// A file that is named as a picture counts whatever it holds: an error that names it beats a
/// batch that lacks it.
FolderEntry kind_of_entry(const fs::path& path) {
    const FileHint hint = hint_of_name(path);
    if (hint == FileHint::companion || hint == FileHint::list) {
        return FolderEntry::other;
    }
    if (hint == FileHint::picture && !is_hidden(path)) {
        return FolderEntry::picture;
    }
    const Format* format = nullptr;
    try {
        format = find_format(specimen_of(path), Role::image);
    } catch (const FileError&) {
        return is_hidden(path) ? FolderEntry::other : FolderEntry::readable;
    }
    if (!is_hidden(path) && (hint == FileHint::array || format == &npy_format())) {
        return FolderEntry::array;
    }
    if (format == nullptr) {
        return FolderEntry::other;
    }
    const bool picture = is_picture_format(*format) || format == &tiff_format();
    return picture && !is_hidden(path) ? FolderEntry::picture : FolderEntry::readable;
}

/// Any other array under the output's name is an input, which the rule on outputs protects.
bool is_earlier_tensor(const fs::path& path, const fs::path& output) {
    return is_same_file(path, output) && open_array(path).reader.rank() == 4;
}

PictureListing pictures_in_folder(const fs::path& folder, const fs::path& output) {
    const UnnotedReads unnoted;
    std::vector<fs::path> files;
    collect_files(folder, output, {}, files);
    std::sort(files.begin(), files.end());
    std::vector<FolderEntry> kinds(files.size());
    parallel_for(files.size(),
                 [&](std::size_t index) { kinds[index] = kind_of_entry(files[index]); });

    const bool has_pictures = std::count(kinds.begin(), kinds.end(), FolderEntry::picture) > 0;
    const FolderEntry wanted = has_pictures ? FolderEntry::picture : FolderEntry::array;
    PictureListing listing;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const fs::path& file = files[index];
        if (kinds[index] == wanted && (has_pictures || !is_earlier_tensor(file, output))) {
            listing.pictures.push_back(file);
        } else if (kinds[index] != FolderEntry::other && !is_same_file(file, output)) {
            listing.left_out.push_back(file);
        }
    }
    return listing;
}

PictureListing pictures_in_list(const fs::path& list, const std::string& encoding) {
    PictureListing listing;
    const auto add = [&](std::string_view line, std::size_t /*number*/) {
        line = trim(line);
        if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"')) {
            line = line.substr(1, line.size() - 2);
        }
        if (line.empty() || line.starts_with("# ")) {
            return;
        }
        // `ls photos/* > photos/list.txt` names its files from the working folder, and itself.
        const fs::path beside = list.parent_path() / line;
        std::error_code unknown;
        const bool from_here = !fs::exists(beside, unknown) && fs::exists(line, unknown);
        if (const fs::path path = from_here ? fs::path(line) : beside; !is_same_file(path, list)) {
            listing.pictures.push_back(path);
        }
    };
    read_lines(list, add, encoding);
    return listing;
}

} // namespace

bool names_several_pictures(const fs::path& input) {
    if (std::error_code unknown; fs::is_directory(input, unknown)) {
        return true;
    }
    if (hint_of_name(input) != FileHint::list) {
        return false;
    }
    // GDAL, which is last, takes some text for a grid of points.
    const auto formats = all_formats().first(all_formats().size() - 1);
    const Specimen specimen = specimen_of(input);
    return std::none_of(formats.begin(), formats.end(), [&](const Format* format) {
        return format->role != Role::stack && format->recognises(specimen);
    });
}

PictureListing find_pictures(const fs::path& folder_or_list, const fs::path& output,
                             const std::string& encoding) {
    std::error_code unknown;
    PictureListing listing = fs::is_directory(folder_or_list, unknown)
                                 ? pictures_in_folder(folder_or_list, output)
                                 : pictures_in_list(folder_or_list, encoding);
    if (listing.pictures.empty()) {
        throw FileError(folder_or_list.string(), "there are no pictures in it");
    }
    return listing;
}

std::vector<fs::path> list_pictures(const fs::path& folder_or_list) {
    return find_pictures(folder_or_list, {}, {}).pictures;
}

} // namespace powertrain::io
