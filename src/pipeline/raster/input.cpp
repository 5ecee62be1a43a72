#include "pipeline/raster/input.hpp"

#include "io/gdal/raster_array.hpp"
#include "io/raster_formats.hpp"
#include "support/features.hpp"
#include "support/text.hpp"

namespace powertrain::pipeline::raster {
namespace {

using io::gdal::Kinship;

/// What a TIFF can say only once for all bands must be the same in all.
[[maybe_unused]] void check_raster(const io::gdal::RasterReader& raster,
                                   const std::filesystem::path& output, Kinship kinship,
                                   bool given_nodata) {
    const std::string name = raster.path().string();
    const io::gdal::RasterStorage& storage = raster.storage();
    const io::gdal::StoredTiff* const tiff = raster.tiff();
    if (tiff != nullptr && tiff->has_more_pages() && kinship != Kinship::overviews) {
        throw FileError(name, concat("holds several pages, and all but one would be left out: ",
                                     "name one, such as GTIFF_DIR:1:", name));
    }
    if (storage.band_masks) {
        throw FileError(name, "has a mask for each band, and only one for all can be kept");
    }
    if (kinship != Kinship::derived && storage.mixed_nodata &&
        (!given_nodata || kinship == Kinship::overviews)) {
        throw FileError(name, concat("its bands differ in nodata, and a TIFF has one for all: ",
                                     "write a .tif with --nodata ",
                                     raster.metadata().nodata.value_or(0), " to give each that"));
    }
    if (kinship == Kinship::whole && storage.mixed_types) {
        throw FileError(name, "its bands differ in type, and a TIFF has one for all");
    }
    std::error_code ignored;
    if (kinship == Kinship::overviews && tiff != nullptr && tiff->has_overviews() &&
        equivalent(output.parent_path() / output.stem(), raster.path(), ignored)) {
        throw FileError(name, concat("has overviews inside, so readers would ignore ",
                                     output.string(), "; to replace them, name it as the output"));
    }
}

} // namespace

bool is_tiff_output(const std::filesystem::path& output) {
    return io::names_overviews(output) ||
           io::find_output_format(output, io::Role::image) == &io::tiff_format();
}

Input open_input(const std::filesystem::path& path, const std::filesystem::path& output,
                 bool levels_of_it, std::optional<double> nodata) {
    Input input{io::open_array(path, {.role = io::Role::image})};
    input.plain = input.format->role == io::Role::any;
    if constexpr (features::gdal) {
        const bool overviews = levels_of_it && io::names_overviews(output);
        // Overviews must match a picture as GDAL sees it: with its palette, and not turned.
        if (overviews && !input.plain && !input.raster) {
            input.raster = std::make_shared<const io::gdal::RasterReader>(path);
        }
        if (input.raster && levels_of_it &&
            (is_tiff_output(output) ||
             (input.raster->orientation() == 1 && !input.raster->storage().premultiplied))) {
            input = {io::gdal::as_stored(input.raster), false,
                     overviews ? Kinship::overviews : Kinship::whole};
        }
        if (input.raster) {
            check_raster(*input.raster, output,
                         is_tiff_output(output) ? input.kinship : Kinship::derived,
                         nodata.has_value());
        }
    }
    if (input.reader.dtype() == DType::f16) {
        input.reader = input.reader.as(DType::f32);
    }
    std::optional<double>& in_use = input.metadata.nodata;
    in_use = nodata ? nodata : in_use;
    return input;
}

} // namespace powertrain::pipeline::raster
