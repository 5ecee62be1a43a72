#include "io/raster_formats.hpp"

#include <array>

#include "io/gdal/raster_array.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"

namespace powertrain::io {
namespace {

bool starts_as_tiff(const Specimen& specimen) {
    using namespace std::string_view_literals;
    const std::string_view magic = std::string_view(specimen.head).substr(0, 4);
    return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

bool is_other_raster([[maybe_unused]] const Specimen& specimen) {
    if constexpr (features::gdal) {
        return (specimen.is_folder || !specimen.head.empty()) && gdal::is_raster(specimen.path);
    } else {
        return false;
    }
}

StoredArray open_with_gdal(const std::filesystem::path& path, const OpenOptions& /*options*/) {
    if constexpr (features::gdal) {
        return gdal::open_raster(path);
    } else {
        features::throw_missing("gdal", path.string());
    }
}

NewArray create_with_gdal(const std::filesystem::path& path,
                          [[maybe_unused]] const ArrayLayout& layout,
                          [[maybe_unused]] const CreateOptions& options) {
    if constexpr (features::gdal) {
        return gdal::create_geotiff(path, layout, options);
    } else {
        features::throw_missing("gdal", path.string());
    }
}

std::string more_than_one_raster([[maybe_unused]] const std::filesystem::path& existing) {
    if constexpr (features::gdal) {
        return gdal::has_several_pages(existing) ? "holds several pages" : "";
    } else {
        return "";
    }
}

} // namespace

bool is_gdal_name(const std::filesystem::path& path) {
    const std::string& name = path.native();
    std::error_code ignored;
    return (name.starts_with("/vsi") || name.find(':') < name.find('/')) && !exists(path, ignored);
}

bool names_overviews(const std::filesystem::path& path) {
    return extension_of(path) == ".ovr";
}

std::span<const Format> raster_formats() {
    static const std::array formats{Format{.name = "a TIFF",
                                           .role = Role::image,
                                           .suffixes = {".tif", ".tiff", ".cog"},
                                           .recognises = starts_as_tiff,
                                           .open = open_with_gdal,
                                           .create = create_with_gdal,
                                           .holds_more = more_than_one_raster},
                                    Format{.name = "another raster that GDAL opens",
                                           .role = Role::image,
                                           .suffixes = {},
                                           .recognises = is_other_raster,
                                           .open = open_with_gdal}};
    return formats;
}

} // namespace powertrain::io
