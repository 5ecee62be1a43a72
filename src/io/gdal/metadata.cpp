#include "io/gdal/metadata.hpp"

#include <utility>

#include "io/gdal/raster_api.hpp"
#include "support/require.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

using Tags = std::map<std::string, std::string>;

// By name, since older versions of GDAL lack some of the enumerators.
constexpr std::array<std::pair<DType, const char*>, 10> gdal_type_names{{
    {DType::u8, "Byte"},
    {DType::i8, "Int8"},
    {DType::u16, "UInt16"},
    {DType::i16, "Int16"},
    {DType::u32, "UInt32"},
    {DType::i32, "Int32"},
    {DType::u64, "UInt64"},
    {DType::i64, "Int64"},
    {DType::f32, "Float32"},
    {DType::f64, "Float64"},
}};

std::string wkt_of(OGRSpatialReferenceH reference) {
    char* text = nullptr;
    const std::array<const char*, 2> format{"FORMAT=WKT2", nullptr};
    OSRExportToWktEx(reference, &text, format.data());
    std::string wkt = text != nullptr ? text : "";
    VSIFree(text);
    return wkt;
}

/// Statistics are left out: they would be wrong for any raster made from this one.
Tags read_tags(GDALMajorObjectH object) {
    Tags tags;
    for (auto item = GDALGetMetadata(object, nullptr); item != nullptr && *item != nullptr;
         ++item) {
        const std::string_view text = *item;
        const std::size_t equals = text.find('=');
        if (equals != std::string_view::npos && !text.starts_with("STATISTICS_")) {
            tags.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    return tags;
}

void write_tags(GDALMajorObjectH object, const Tags& tags) {
    for (const auto& [name, value] : tags) {
        GDALSetMetadataItem(object, name.c_str(), value.c_str(), nullptr);
    }
}

RasterBand read_band(GDALRasterBandH band) {
    return {.description = GDALGetDescription(band),
            .colour = GDALGetColorInterpretationName(GDALGetRasterColorInterpretation(band)),
            .scale = GDALGetRasterScale(band, nullptr),
            .offset = GDALGetRasterOffset(band, nullptr),
            .unit = GDALGetRasterUnitType(band),
            .tags = read_tags(band)};
}

void write_band(GDALRasterBandH band, const RasterBand& about) {
    GDALSetDescription(band, about.description.c_str());
    const GDALColorInterp colour = GDALGetColorInterpretationByName(about.colour.c_str());
    if (colour != GCI_Undefined && colour != GCI_PaletteIndex) {
        GDALSetRasterColorInterpretation(band, colour);
    }
    if (about.scale != 1 || about.offset != 0) {
        GDALSetRasterScale(band, about.scale);
        GDALSetRasterOffset(band, about.offset);
    }
    GDALSetRasterUnitType(band, about.unit.c_str());
    write_tags(band, about.tags);
}

void read_palette(GDALRasterBandH band, RasterMetadata& metadata) {
    GDALColorTableH table = GDALGetRasterColorTable(band);
    const auto level = [](short value) { return static_cast<std::uint8_t>(value); };
    for (int index = 0; table != nullptr && index < GDALGetColorEntryCount(table); ++index) {
        const GDALColorEntry& entry = *GDALGetColorEntry(table, index);
        metadata.palette.push_back(
            {level(entry.c1), level(entry.c2), level(entry.c3), level(entry.c4)});
    }
}

void write_palette(GDALRasterBandH band, const RasterMetadata& metadata) {
    const std::unique_ptr<void, void (*)(void*)> table(GDALCreateColorTable(GPI_RGB),
                                                       GDALDestroyColorTable);
    int index = 0;
    for (const auto& [red, green, blue, alpha] : metadata.palette) {
        const GDALColorEntry entry{red, green, blue, alpha};
        GDALSetColorEntry(table.get(), index++, &entry);
    }
    GDALSetRasterColorTable(band, table.get());
}

} // namespace

std::optional<DType> dtype_of_band(void* band) {
    const char* pixel_type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    if (pixel_type != nullptr && std::string_view(pixel_type) == "SIGNEDBYTE") {
        return DType::i8;
    }
    for (const auto& [dtype, name] : gdal_type_names) {
        if (GDALGetDataTypeByName(name) == GDALGetRasterDataType(band)) {
            return dtype;
        }
    }
    return std::nullopt;
}

int gdal_type_of(DType dtype) {
    for (const auto& [known, name] : gdal_type_names) {
        if (known == dtype) {
            return GDALGetDataTypeByName(name);
        }
    }
    return GDT_Unknown;
}

std::optional<double> nodata_of_band(void* band) {
    int present = 0;
    const double nodata = GDALGetRasterNoDataValue(band, &present);
    if (present == 0) {
        return std::nullopt;
    }
    const GDALDataType type = dtype_of_band(band) == DType::i8 ? GDT_Int16 //
                                                               : GDALGetRasterDataType(band);
    if (GDALDataTypeIsFloating(type) != 0) {
        return nodata;
    }
    const bool held = GDALAdjustValueToDataType(type, nodata, nullptr, nullptr) == nodata;
    return held ? std::optional(nodata) : std::nullopt;
}

RasterMetadata read_metadata(const Dataset& dataset) {
    RasterMetadata metadata{.tags = read_tags(dataset.get())};
    if (OGRSpatialReferenceH reference = GDALGetSpatialRef(dataset.get())) {
        metadata.crs = wkt_of(reference);
    }
    if (GeoTransform found{}; GDALGetGeoTransform(dataset.get(), found.data()) == CE_None) {
        metadata.geotransform = found;
    }
    const int count = GDALGetRasterCount(dataset.get());
    for (int number = 1; number <= count; ++number) {
        GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
        metadata.bands.push_back(read_band(band));
        metadata.nodata = metadata.nodata ? metadata.nodata : nodata_of_band(band);
    }
    if (count > 0) {
        read_palette(GDALGetRasterBand(dataset.get(), 1), metadata);
    }
    return metadata;
}

void write_metadata(const Dataset& dataset, const RasterMetadata& metadata, const ErrorTrap& trap) {
    if (!metadata.crs.empty()) {
        GDALSetProjection(dataset.get(), crs_to_wkt(metadata.crs).c_str());
    }
    if (std::optional<GeoTransform> geotransform = metadata.geotransform) {
        GDALSetGeoTransform(dataset.get(), geotransform->data());
    }
    write_tags(dataset.get(), metadata.tags);
    for (int index = 0; index < GDALGetRasterCount(dataset.get()); ++index) {
        GDALRasterBandH band = GDALGetRasterBand(dataset.get(), index + 1);
        if (!metadata.bands.empty()) {
            write_band(band, metadata.bands.at(static_cast<std::size_t>(index)));
        }
        if (metadata.nodata) {
            GDALSetRasterNoDataValue(band, *metadata.nodata);
        }
    }
    if (!metadata.palette.empty()) {
        write_palette(GDALGetRasterBand(dataset.get(), 1), metadata);
    }
    trap.check(true, "cannot store the metadata");
}

std::string crs_to_wkt(const std::string& crs) {
    const ErrorTrap quiet(crs);
    const std::unique_ptr<void, void (*)(void*)> reference(OSRNewSpatialReference(nullptr),
                                                           OSRRelease);
    // GDAL would fetch a CRS that looks like a URL or a file name.
    const std::string text = lower_case(trim(crs));
    std::error_code ignored;
    const bool elsewhere = text.find("://") < text.find_first_of("[{") ||
                           text.find("/vsi") != std::string::npos ||
                           std::filesystem::exists(trim(crs), ignored);
    require(!elsewhere && OSRSetFromUserInput(reference.get(), crs.c_str()) == OGRERR_NONE,
            "the CRS '", crs.substr(0, 80),
            "' is not WKT, a known code such as EPSG:4326, or a PROJ string");
    return wkt_of(reference.get());
}

} // namespace powertrain::io::gdal
