#pragma once

#include <gdal_utils.h>

#include <powertrain/io/raster.hpp>
#include <powertrain/masked_raster.hpp>

#include "imaging/raster_testing.hpp"
#include "io/gdal/dataset.hpp"
#include "io/gdal/raster_api.hpp"
#include "io/raster_metadata.hpp"

namespace powertrain::test {

POWERTRAIN_LATE(io::gdal::library, CSLTokenizeString);
POWERTRAIN_LATE(io::gdal::library, GDALInfo);
POWERTRAIN_LATE(io::gdal::library, GDALInfoOptionsFree);
POWERTRAIN_LATE(io::gdal::library, GDALInfoOptionsNew);
POWERTRAIN_LATE(io::gdal::library, GDALTranslate);
POWERTRAIN_LATE(io::gdal::library, GDALTranslateOptionsFree);
POWERTRAIN_LATE(io::gdal::library, GDALTranslateOptionsNew);

/// Runs gdal_translate, so that inputs do not come from our own writer alone.
inline void translate(const std::filesystem::path& from, const std::filesystem::path& to,
                      const std::string& arguments) {
    const io::gdal::ErrorTrap trap(to);
    const io::gdal::Dataset source(io::gdal::GDALOpen(from.c_str(), GA_ReadOnly));
    char** const words = CSLTokenizeString(arguments.c_str());
    GDALTranslateOptions* options = GDALTranslateOptionsNew(words, nullptr);
    io::gdal::CSLDestroy(words);
    io::gdal::Dataset result(GDALTranslate(to.c_str(), source.get(), options, nullptr));
    GDALTranslateOptionsFree(options);
    io::gdal::close_written(result, trap);
}

/// What `gdalinfo -mdd all` prints.
inline std::string gdal_info(const std::filesystem::path& path) {
    const io::gdal::ErrorTrap trap(path);
    const io::gdal::Dataset dataset(io::gdal::GDALOpen(path.c_str(), GA_ReadOnly));
    char** const words = CSLTokenizeString("-mdd all");
    GDALInfoOptions* options = GDALInfoOptionsNew(words, nullptr);
    io::gdal::CSLDestroy(words);
    const std::unique_ptr<char, void (*)(void*)> text(GDALInfo(dataset.get(), options),
                                                      io::gdal::VSIFree);
    GDALInfoOptionsFree(options);
    return text.get();
}

/// Level 0 is `base`, and each overview is what the one before gives in one piece.
inline void check_overviews(const std::filesystem::path& path, const HostView& base,
                            std::size_t levels, const DownsampleOptions& options = {}) {
    CAPTURE(path);
    io::Raster above = io::read_raster(path);
    REQUIRE(above.levels == levels);
    CHECK(mismatch(above.pixels, base) == "");
    const auto upload = [&](const io::Raster& raster) {
        return MaskedImage{context().upload(raster.pixels),
                           raster.mask ? context().upload(*raster.mask) : Array(),
                           io::alpha_band(raster.metadata)};
    };
    for (std::size_t level = 1; level < levels; ++level) {
        CAPTURE(level);
        const io::Raster got = io::read_raster(path, {level});
        REQUIRE(got.mask.has_value() == above.mask.has_value());
        const MaskedImage want = upload(got);
        overview_into(context(), upload(above), want, options);
        CHECK(mismatch(got.pixels, want.pixels.download()) == "");
        if (got.mask) {
            CHECK(mismatch(*got.mask, want.mask.download()) == "");
        }
        above = got;
    }
}

} // namespace powertrain::test
