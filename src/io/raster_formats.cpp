#include "io/raster_formats.hpp"

#include <array>
#include <bit>
#include <sstream>

#include <powertrain/error.hpp>

#include "io/gdal/raster_array.hpp"
#include "io/pixel_format.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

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

bool starts_as_pnm(const Specimen& specimen) {
    const std::string_view head = specimen.head;
    return head.size() > 2 && head[0] == 'P' && head[1] >= '1' && head[1] <= '6' &&
           trim(head.substr(2, 1)).empty();
}

/// GDAL does not tell the header's third number, which is the value of white.
StoredArray open_pnm(const std::filesystem::path& path, const OpenOptions& options) {
    std::istringstream header(specimen_of(path).head);
    std::string kind;
    header >> kind;
    if (kind != "P5" && kind != "P6") {
        throw FileError(path.string(), "of PNM pictures, only binary PGM and PPM are supported");
    }
    std::size_t white = 0;
    for (int number = 0; number < 3; ++number) {
        for (std::string comment; (header >> std::ws).peek() == '#';) {
            std::getline(header, comment);
        }
        header >> white;
    }
    StoredArray array = open_with_gdal(path, options);
    if (header && white > 0 && white < UINT16_MAX && white != UINT8_MAX) {
        if (std::has_single_bit(white + 1)) {
            array.metadata.bits = std::bit_width(white);
        } else {
            array.reader = with_white_at(array.reader, white);
        }
    }
    return array;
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
    const std::string name = path.generic_string();
    std::error_code ignored;
    return (name.starts_with("/vsi") ||
            (!path.has_root_name() && name.find(':') < name.find('/'))) &&
           !exists(path, ignored);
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
                                    Format{.name = "a PNM picture",
                                           .role = Role::image,
                                           .suffixes = {},
                                           .recognises = starts_as_pnm,
                                           .open = open_pnm},
                                    Format{.name = "another raster that GDAL opens",
                                           .role = Role::image,
                                           .suffixes = {},
                                           .recognises = is_other_raster,
                                           .open = open_with_gdal}};
    return formats;
}

} // namespace powertrain::io
