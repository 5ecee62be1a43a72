#include "io/gdal/side_files.hpp"

#include <algorithm>

#include "io/gdal/raster_array.hpp"
#include "support/file_errors.hpp"
#include "support/job_files.hpp"
#include "support/os/files.hpp"

namespace powertrain::io::gdal {
namespace {

using Paths = std::vector<std::filesystem::path>;

Paths files_named_after(const std::filesystem::path& raster,
                        std::initializer_list<const char*> suffixes) {
    Paths files;
    // A reader looks beside the name that it is given, which may be a link or its target.
    for (const std::filesystem::path& name : {raster, os::destination_of(raster).path}) {
        for (const char* suffix : suffixes) {
            if (std::error_code ignored;
                std::filesystem::is_regular_file(name.string() + suffix, ignored)) {
                files.emplace_back(name.string() + suffix);
            }
        }
    }
    return files;
}

/// World files and the like share only the stem, so they may be another raster's.
Paths files_with_stem_of(const std::filesystem::path& tiff) {
    namespace fs = std::filesystem;
    Paths files;
    std::error_code ignored;
    for (const char* suffix : {".tfw", ".TFW", ".tifw", ".tiffw", ".wld", ".WLD", ".imd", ".IMD",
                               ".rpb", ".RPB", "_rpc.txt", "_RPC.TXT"}) {
        const fs::path file = fs::path(tiff).replace_extension().concat(suffix);
        if (is_regular_file(file, ignored) && is_regular_file(tiff, ignored)) {
            files.push_back(file);
        }
    }
    const auto is_namesake = [&](const fs::path& other) {
        return other.stem() == tiff.stem() && other.filename() != tiff.filename() &&
               is_raster(other);
    };
    return files.empty() ||
                   std::any_of(fs::directory_iterator(absolute(tiff).parent_path(), ignored), {},
                               is_namesake)
               ? Paths()
               : files;
}

} // namespace

Paths overview_files(const std::filesystem::path& raster) {
    return files_named_after(raster, {".ovr", ".OVR", ".ovr.ovr", ".ovr.msk", ".ovr.aux.xml"});
}

Paths stale_side_files(const std::filesystem::path& tiff) {
    Paths files = files_named_after(tiff, {".aux.xml", ".aux", ".msk", ".MSK", ".msk.ovr"});
    for (const Paths& more : {overview_files(tiff), files_with_stem_of(tiff)}) {
        files.insert(files.end(), more.begin(), more.end());
    }
    for (const std::filesystem::path& file : files) {
        check_replaceable(file);
    }
    return files;
}

void remove_side_files(const Paths& files) {
    for (const std::filesystem::path& file : files) {
        std::error_code error;
        if (std::filesystem::remove(file, error); error) {
            throw_system_error(file, "remove", error.value());
        }
    }
}

} // namespace powertrain::io::gdal
