#include "io/gdal/metadata.hpp"

#include <algorithm>
#include <utility>

#include "io/gdal/raster_api.hpp"
#include "io/raster_metadata.hpp"
#include "support/require.hpp"
#include "support/saturated.hpp"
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

bool is_half_float(GDALRasterBandH band) {
    return std::string_view(GDALGetDataTypeName(GDALGetRasterDataType(band))) == "Float16";
}

std::string wkt_of(OGRSpatialReferenceH reference) {
    char* text = nullptr;
    const std::array<const char*, 2> format{"FORMAT=WKT2", nullptr};
    OSRExportToWktEx(reference, &text, format.data());
    std::string wkt = text != nullptr ? text : "";
    VSIFree(text);
    return wkt;
}

using SpatialReference = std::unique_ptr<void, void (*)(void*)>;

SpatialReference parse_crs(const std::string& crs) {
    SpatialReference reference(OSRNewSpatialReference(nullptr), OSRRelease);
    // GDAL would fetch a CRS that looks like a URL or a file name.
    const std::string text = lower_case(trim(crs));
    std::error_code ignored;
    const bool elsewhere = text.find("://") < text.find_first_of("[{") ||
                           text.find("/vsi") != std::string::npos ||
                           std::filesystem::exists(trim(crs), ignored);
    require(!elsewhere && OSRSetFromUserInput(reference.get(), crs.c_str()) == OGRERR_NONE,
            "the CRS '", crs.substr(0, 80),
            "' is not WKT, a known code such as EPSG:4326, or a PROJ string");
    OSRSetAxisMappingStrategy(reference.get(), OAMS_TRADITIONAL_GIS_ORDER);
    return reference;
}

/// Null before the version of GDAL that brought it.
template <class Function> Function* newer_function(const char* name) {
    return reinterpret_cast<Function*>(library().find(name));
}

bool is_document(std::string_view domain) {
    return domain.starts_with("xml:") || domain.starts_with("json:");
}

/// Those with a name, but for the ones that tell how this very file is stored.
std::vector<std::string> domains_of(GDALMajorObjectH object) {
    char** const list = GDALGetMetadataDomainList(object);
    std::vector<std::string> domains = strings_of(list);
    CSLDestroy(list);
    for (const char* own : {"", "IMAGE_STRUCTURE", "SUBDATASETS", "DERIVED_SUBDATASETS",
                            "OVERVIEWS", "ProxyOverviewRequest", "LocationInfo", "_temporary_",
                            "xml:VRT", "vrt_sources", "new_vrt_sources"}) {
        std::erase(domains, own);
    }
    return domains;
}

/// Statistics are left out: they would be wrong for any raster made from this one.
Tags read_tags(GDALMajorObjectH object, const std::string& domain = "") {
    Tags tags;
    for (const std::string& item : strings_of(GDALGetMetadata(object, domain.c_str()))) {
        const std::size_t equals = item.find('=');
        if (is_document(domain)) {
            tags.emplace("", item);
        } else if (equals != std::string::npos && !item.starts_with("STATISTICS_")) {
            tags.emplace(item.substr(0, equals), item.substr(equals + 1));
        }
    }
    return tags;
}

void write_tags(GDALMajorObjectH object, const Tags& tags, const std::string& domain = "") {
    std::vector<std::string> items;
    for (const auto& [name, value] : tags) {
        items.push_back(is_document(domain) ? value : concat(name, '=', value));
    }
    std::vector<char*> list(items.size() + 1);
    std::transform(items.begin(), items.end(), list.begin(),
                   [](std::string& item) { return item.data(); });
    if (!tags.empty()) {
        GDALSetMetadata(object, list.data(), domain.c_str());
    }
}

void read_place(GDALDatasetH dataset, RasterMetadata& metadata) {
    if (OGRSpatialReferenceH reference = GDALGetSpatialRef(dataset)) {
        metadata.crs = wkt_of(reference);
        const auto epoch_of = newer_function<double(void*)>("OSRGetCoordinateEpoch");
        if (epoch_of != nullptr && epoch_of(reference) > 0) {
            metadata.epoch = epoch_of(reference);
        }
    }
    if (GeoTransform found{}; GDALGetGeoTransform(dataset, found.data()) == CE_None) {
        metadata.geotransform = found;
    }
    for (int index = 0; index < GDALGetGCPCount(dataset); ++index) {
        const GDAL_GCP& point = GDALGetGCPs(dataset)[index];
        metadata.control_points.push_back({point.pszId != nullptr ? point.pszId : "",
                                           point.dfGCPPixel, point.dfGCPLine, point.dfGCPX,
                                           point.dfGCPY, point.dfGCPZ});
    }
    if (OGRSpatialReferenceH reference = GDALGetGCPSpatialRef(dataset)) {
        metadata.control_crs = wkt_of(reference);
    }
}

void write_control_points(GDALDatasetH dataset, const RasterMetadata& metadata) {
    std::vector<GDAL_GCP> points;
    for (const ControlPoint& point : metadata.control_points) {
        points.push_back({const_cast<char*>(point.name.c_str()), const_cast<char*>(""),
                          point.column, point.row, point.x, point.y, point.z});
    }
    GDALSetGCPs2(dataset, static_cast<int>(points.size()), points.data(),
                 metadata.control_crs.empty() ? nullptr : parse_crs(metadata.control_crs).get());
}

void write_place(GDALDatasetH dataset, const RasterMetadata& metadata) {
    if (!metadata.crs.empty()) {
        const SpatialReference reference = parse_crs(metadata.crs);
        const auto set_epoch = newer_function<void(void*, double)>("OSRSetCoordinateEpoch");
        if (set_epoch != nullptr && metadata.epoch) {
            set_epoch(reference.get(), *metadata.epoch);
        }
        GDALSetSpatialRef(dataset, reference.get());
    }
    // A TIFF holds one or the other.
    if (std::optional<GeoTransform> geotransform = metadata.geotransform) {
        GDALSetGeoTransform(dataset, geotransform->data());
    } else if (!metadata.control_points.empty()) {
        write_control_points(dataset, metadata);
    }
}

void copy_histogram(GDALRasterBandH from, GDALRasterBandH to) {
    double low = 0;
    double high = 0;
    int buckets = 0;
    GUIntBig* counts = nullptr;
    if (GDALGetDefaultHistogramEx(from, &low, &high, &buckets, &counts, FALSE, nullptr, nullptr) ==
        CE_None) {
        GDALSetDefaultHistogramEx(to, low, high, buckets, counts);
        VSIFree(counts);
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

/// A TIFF's palette is as long as its type allows, and opaque but for nodata.
bool lacks_palette(GDALRasterBandH band, const RasterMetadata& wanted) {
    RasterMetadata got;
    read_palette(band, got);
    got.palette.resize(std::min(got.palette.size(), wanted.palette.size()));
    const std::optional<double> nodata = nodata_of_band(band);
    if (nodata && *nodata >= 0 && *nodata < static_cast<double>(got.palette.size())) {
        const auto index = static_cast<std::size_t>(*nodata);
        got.palette[index][3] = wanted.palette[index][3];
    }
    return got.palette != wanted.palette;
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
    if (is_half_float(band)) {
        return DType::f32;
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
    const auto exact = [&]<class T>(T, const char* getter) {
        const T value = newer_function<T(void*, int*)>(getter)(band, nullptr);
        require(value == saturated<T>(static_cast<double>(value)), "the nodata value ", value,
                " has more digits than a double holds; give the raster another");
        return static_cast<double>(value);
    };
    if (dtype_of_band(band) == DType::i64) {
        return exact(std::int64_t{}, "GDALGetRasterNoDataValueAsInt64");
    }
    if (dtype_of_band(band) == DType::u64) {
        return exact(std::uint64_t{}, "GDALGetRasterNoDataValueAsUInt64");
    }
    const bool held = GDALAdjustValueToDataType(type, nodata, nullptr, nullptr) == nodata;
    return held ? std::optional(nodata) : std::nullopt;
}

RasterMetadata read_metadata(const Dataset& dataset) {
    RasterMetadata metadata{.tags = read_tags(dataset.get())};
    read_place(dataset.get(), metadata);
    for (const std::string& domain : domains_of(dataset.get())) {
        if (Tags tags = read_tags(dataset.get(), domain); !tags.empty()) {
            metadata.domains.emplace(domain, std::move(tags));
        }
    }
    const int count = GDALGetRasterCount(dataset.get());
    for (int number = 1; number <= count; ++number) {
        GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
        metadata.bands.push_back(read_band(band));
        metadata.nodata = metadata.nodata ? metadata.nodata : nodata_of_band(band);
    }
    if (count > 0) {
        GDALRasterBandH first = GDALGetRasterBand(dataset.get(), 1);
        read_palette(first, metadata);
        const char* const bits = GDALGetMetadataItem(first, "NBITS", "IMAGE_STRUCTURE");
        metadata.bits = static_cast<std::size_t>(
            is_half_float(first) ? 16 : parse_integer(bits != nullptr ? bits : "").value_or(0));
        metadata.bits %= 8 * size_of(dtype_of_band(first).value_or(DType::f64));
    }
    return metadata;
}

void write_metadata(const Dataset& dataset, const RasterMetadata& metadata, const ErrorTrap& trap) {
    write_tags(dataset.get(), metadata.tags);
    write_place(dataset.get(), metadata);
    for (const auto& [domain, tags] : metadata.domains) {
        write_tags(dataset.get(), tags, domain);
    }
    for (int index = 0; index < GDALGetRasterCount(dataset.get()); ++index) {
        GDALRasterBandH band = GDALGetRasterBand(dataset.get(), index + 1);
        if (!metadata.bands.empty()) {
            write_band(band, metadata.bands.at(static_cast<std::size_t>(index)));
        }
        if (metadata.nodata && dtype_of_band(band) == DType::i64) {
            newer_function<int(void*, std::int64_t)>("GDALSetRasterNoDataValueAsInt64")(
                band, saturated<std::int64_t>(*metadata.nodata));
        } else if (metadata.nodata && dtype_of_band(band) == DType::u64) {
            newer_function<int(void*, std::uint64_t)>("GDALSetRasterNoDataValueAsUInt64")(
                band, saturated<std::uint64_t>(*metadata.nodata));
        } else if (metadata.nodata) {
            GDALSetRasterNoDataValue(band, *metadata.nodata);
        }
    }
    GDALRasterBandH first = GDALGetRasterBand(dataset.get(), 1);
    const GDALDataType type = GDALGetRasterDataType(first);
    if (!metadata.palette.empty() && metadata.bands.size() <= 2 &&
        (type == GDT_Byte || type == GDT_UInt16)) {
        write_palette(first, metadata);
    }
    trap.check(true, "cannot store the metadata");
}

void write_palette_beside(const Dataset& dataset, const RasterMetadata& metadata) {
    write_palette(GDALGetRasterBand(dataset.get(), 1), metadata);
}

std::string missing_metadata(const Dataset& dataset, const RasterMetadata& wanted) {
    const RasterMetadata got = read_metadata(dataset);
    // GDAL does not store the geotransform that it takes for granted.
    const bool placed = wanted.geotransform.value_or(same_grid) != same_grid;
    if (placed && !got.geotransform) {
        return "geotransform";
    }
    if (got.control_points.size() != wanted.control_points.size()) {
        return "control points beside its geotransform";
    }
    if (wanted.epoch && !wanted.crs.empty() && !got.epoch) {
        return "coordinate epoch";
    }
    for (const auto& [domain, tags] : wanted.domains) {
        if (!tags.empty() && !got.domains.contains(domain)) {
            return concat("metadata of the domain ", domain);
        }
    }
    return lacks_palette(GDALGetRasterBand(dataset.get(), 1), wanted) ? "palette" : "";
}

bool has_classes(const Dataset& dataset) {
    GDALRasterBandH first = GDALGetRasterBand(dataset.get(), 1);
    GDALRasterAttributeTableH table = GDALGetDefaultRAT(first);
    bool named = GDALGetRasterCategoryNames(first) != nullptr;
    // A table of numbers alone is often just a histogram.
    if (table != nullptr && GDALRATGetTableType(table) == GRTT_THEMATIC) {
        for (int column = 0; column < GDALRATGetColumnCount(table); ++column) {
            named |= GDALRATGetTypeOfCol(table, column) == GFT_String;
        }
    }
    return named;
}

void copy_band_extras(const Dataset& from, const Dataset& to, bool same_values) {
    const int count = GDALGetRasterCount(from.get());
    for (int number = 1; count == GDALGetRasterCount(to.get()) && number <= count; ++number) {
        GDALRasterBandH old_band = GDALGetRasterBand(from.get(), number);
        GDALRasterBandH band = GDALGetRasterBand(to.get(), number);
        if (char** const names = GDALGetRasterCategoryNames(old_band)) {
            GDALSetRasterCategoryNames(band, names);
        }
        GDALRasterAttributeTableH table = GDALGetDefaultRAT(old_band);
        if (table != nullptr && (same_values || has_classes(from))) {
            GDALSetDefaultRAT(band, table);
        }
        for (const std::string& domain : domains_of(old_band)) {
            write_tags(band, read_tags(old_band, domain), domain);
        }
        if (same_values) {
            GDALSetMetadata(band, GDALGetMetadata(old_band, nullptr), nullptr);
            copy_histogram(old_band, band);
        }
    }
}

std::string crs_to_wkt(const std::string& crs) {
    const ErrorTrap quiet(crs);
    return wkt_of(parse_crs(crs).get());
}

} // namespace powertrain::io::gdal
