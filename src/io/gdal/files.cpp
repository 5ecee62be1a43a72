#include "io/gdal/files.hpp"

#include <array>
#include <set>

#include "io/gdal/api.hpp"
#include "support/job_files.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

/// The file itself, the archive of /vsizip/a.zip/b.tif, or the file of NETCDF:"a.nc":b; else empty.
std::filesystem::path file_on_disk(std::string name) {
    const auto is_file = [](const std::filesystem::path& path) {
        std::error_code ignored;
        return is_regular_file(path, ignored);
    };
    if (is_file(name)) {
        return name;
    }
    std::erase_if(name,
                  [](char letter) { return letter == '{' || letter == '}' || letter == '"'; });
    for (std::string_view part : split(name, ':')) {
        while (part.starts_with("/vsi") || part.starts_with("vsi")) {
            part.remove_prefix(std::min(part.find('/', 1), part.size() - 1) + 1);
        }
        for (std::filesystem::path path = part; path.has_relative_path();
             path = path.parent_path()) {
            if (is_file(path)) {
                return path;
            }
        }
    }
    return {};
}

void collect_names(GDALDatasetH dataset, std::set<std::string>& names) {
    char** const list = GDALGetFileList(dataset);
    const std::vector<std::string> own = strings_of(list);
    CSLDestroy(list);
    names.emplace(GDALGetDescription(dataset));
    for (const std::string& name : own) {
        if (!names.insert(name).second || file_on_disk(name).empty()) {
            continue;
        }
        // Opening each of a mosaic's thousands of sources would take long.
        for (const char* suffix : {".aux.xml", ".msk", ".ovr"}) {
            names.insert(name + suffix);
        }
        constexpr std::array<const char*, 2> virtual_only{"VRT", nullptr};
        const Dataset source(
            GDALOpenEx(name.c_str(), GDAL_OF_RASTER, virtual_only.data(), nullptr, nullptr));
        if (source) {
            collect_names(source.get(), names);
        }
    }
}

} // namespace

std::vector<std::filesystem::path> note_files_behind(const Dataset& dataset) {
    const ErrorTrap quiet(GDALGetDescription(dataset.get()));
    std::set<std::string> names;
    collect_names(dataset.get(), names);
    std::set<std::filesystem::path> files;
    for (const std::string& name : names) {
        if (const std::filesystem::path file = file_on_disk(name); !file.empty()) {
            note_input(file);
            files.insert(file);
        }
    }
    return {files.begin(), files.end()};
}

} // namespace powertrain::io::gdal
