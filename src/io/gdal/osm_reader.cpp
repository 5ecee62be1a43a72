#include "io/gdal/osm_reader.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "io/formats.hpp"
#include "io/gdal/files.hpp"
#include "io/gdal/vector_api.hpp"
#include "io/gdal/vector_layer.hpp"
#include "support/require.hpp"

namespace powertrain::io::gdal {
namespace {

bool is_osm_xml(const Specimen& specimen) {
    return specimen.head.find("<osm") != std::string::npos;
}

/// Settings of our own make the keys fields, and keep those of the machine from changing a result.
/// Closed ways are areas by the same keys as in GDAL's, and so are places by their own.
std::string osm_settings(OsmShapes shapes, const std::vector<std::string>& keys) {
    const bool linear = shapes == OsmShapes::lines || keys[0] == "highway" ||
                        keys[0] == "barrier" || keys[0] == "railway" || keys[0] == "waterway";
    std::string text = concat(
        "closed_ways_are_polygons=aeroway,amenity,boundary,building,craft,geological,historic,"
        "landuse,leisure,military,natural,office,place,shop,sport,tourism,highway=platform,"
        "public_transport=platform",
        linear ? "" : ',' + keys[0], "\nattribute_name_laundering=no\n");
    for (const char* layer :
         {"points", "lines", "multipolygons", "multilinestrings", "other_relations"}) {
        text +=
            concat('[', layer, "]\nosm_id=no\nother_tags=no\nattributes=", join(keys, ","), '\n');
    }
    return text;
}

/// A file in GDAL's memory.
class SettingsFile {
public:
    explicit SettingsFile(std::string text) : text_(std::move(text)) {
        static std::atomic<std::size_t> made = 0;
        name_ = concat("/vsimem/powertrain-osm-", made++, ".ini");
        VSIFCloseL(VSIFileFromMemBuffer(name_.c_str(), reinterpret_cast<GByte*>(text_.data()),
                                        text_.size(), FALSE));
    }
    SettingsFile(const SettingsFile&) = delete;
    SettingsFile& operator=(const SettingsFile&) = delete;
    ~SettingsFile() { VSIUnlink(name_.c_str()); }

    [[nodiscard]] const std::string& name() const noexcept { return name_; }

private:
    std::string text_;
    std::string name_;
};

} // namespace

bool is_osm(const Specimen& specimen) {
    return specimen.head.substr(0, 64).find("OSMHeader") != std::string::npos ||
           (is_osm_xml(specimen) && specimen.head.find('<') < 8);
}

void read_osm(const std::filesystem::path& path, OsmShapes shapes,
              const std::vector<std::string>& keys, OsmVisitor visit) {
    for (const std::string& key : keys) {
        require(!key.empty() && key.find_first_of(",\"'\\= \t\r\n") == std::string::npos &&
                    std::count(keys.begin(), keys.end(), key) == 1,
                "isochrone: '", key, "' is no key of OpenStreetMap, or is given twice");
    }
    ErrorTrap trap(path.string());
    const SettingsFile settings(osm_settings(shapes, keys));
    OptionList options;
    options.set("CONFIG_FILE", settings.name());
    // GDAL's faster index needs the nodes in order, which editors and Overpass do not keep.
    options.set("USE_CUSTOM_INDEXING", is_osm_xml(specimen_of(path)) ? "NO" : "YES");
    constexpr std::array<const char*, 2> driver{"OSM", nullptr};
    const Dataset dataset(
        GDALOpenEx(path.string().c_str(), GDAL_OF_VECTOR, driver.data(), options.list(), nullptr));
    trap.check(dataset != nullptr, "cannot be opened as OpenStreetMap data");
    note_files_behind(dataset);
    const std::vector<std::string> layers =
        shapes == OsmShapes::lines ? std::vector<std::string>{"lines"}
                                   : std::vector<std::string>{"points", "multipolygons"};
    GDALDatasetExecuteSQL(dataset.get(),
                          concat("SET interest_layers = ", join(layers, ",")).c_str(), nullptr,
                          nullptr);
    for (const std::string& layer : layers) {
        OGR_L_SetAttributeFilter(GDALDatasetGetLayerByName(dataset.get(), layer.c_str()),
                                 concat('"', keys[0], "\" IS NOT NULL").c_str());
    }
    std::vector<std::string_view> values(keys.size());
    for (;;) {
        const OwnedHandle feature(
            GDALDatasetGetNextFeature(dataset.get(), nullptr, nullptr, nullptr, nullptr),
            OGR_F_Destroy);
        trap.check(true, "cannot read");
        if (!feature) {
            return;
        }
        for (std::size_t key = 0; key < keys.size(); ++key) {
            values[key] = OGR_F_GetFieldAsString(feature.get(), static_cast<int>(key));
        }
        OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
        if (geometry != nullptr && OGR_G_IsEmpty(geometry) == 0 && !values[0].empty()) {
            visit(geometry, values);
        }
    }
}

} // namespace powertrain::io::gdal
