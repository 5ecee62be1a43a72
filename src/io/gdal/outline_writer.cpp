#include "io/gdal/outline_writer.hpp"

#include "io/gdal/projection.hpp"
#include "io/gdal/raster_api.hpp"
#include "io/gdal/vector_api.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

bool names_geopackage(const std::filesystem::path& path) {
    const std::string suffix = extension_of(path);
    if (suffix != ".gpkg" && suffix != ".geojson" && suffix != ".json") {
        throw FileError(path.string(), "cannot write this format: use .geojson or .gpkg");
    }
    return suffix == ".gpkg";
}

std::string other_than_outlines(const std::filesystem::path& existing) {
    const ErrorTrap quiet(existing.string());
    const Dataset raster(
        GDALOpenEx(existing.string().c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
    Dataset dataset = open_if_vector(existing);
    const bool ours = !raster && dataset && GDALDatasetGetLayerCount(dataset.get()) == 1 &&
                      VectorLayer(existing, std::move(dataset), "").field_names() ==
                          std::vector<std::string>{"id", "minutes"};
    return ours ? "" : "holds other data than isochrones";
}

OGRGeometryH multipolygon_of(std::span<const isochrone::Polygon> polygons) {
    constexpr int step = sizeof(isochrone::Point);
    OGRGeometryH all = OGR_G_CreateGeometry(wkbMultiPolygon);
    for (const isochrone::Polygon& polygon : polygons) {
        OGRGeometryH part = OGR_G_CreateGeometry(wkbPolygon);
        for (const isochrone::Ring& ring : polygon) {
            OGRGeometryH line = OGR_G_CreateGeometry(wkbLinearRing);
            OGR_G_SetPoints(line, static_cast<int>(ring.size()), &ring[0].x, step, &ring[0].y, step,
                            nullptr, 0);
            OGR_G_AddGeometryDirectly(part, line);
        }
        OGR_G_AddGeometryDirectly(all, part);
    }
    return all;
}

} // namespace

void OutlineWriter::check(const std::filesystem::path& path) {
    names_geopackage(path);
    check_output(path, other_than_outlines);
}

OutlineWriter::OutlineWriter(const std::filesystem::path& path, const std::string& crs,
                             bool numbered)
    : path_(path.string()), pending_(path, other_than_outlines) {
    const ErrorTrap trap(path_);
    const bool geopackage = names_geopackage(path);
    const OwnedHandle reference = parse_crs(crs, trap);
    // Readers would take its coordinates for degrees.
    trap.check(geopackage || OSRGetAuthorityCode(reference.get(), nullptr) != nullptr,
               "GeoJSON cannot hold the grid's CRS, which has no code; use .gpkg");
    dataset_.reset(GDALCreate(find_driver(geopackage ? "GPKG" : "GeoJSON", trap),
                              pending_.path().string().c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    trap.check(dataset_ != nullptr, "cannot write");
    layer_ = GDALDatasetCreateLayer(dataset_.get(), "isochrones", reference.get(), wkbMultiPolygon,
                                    nullptr);
    trap.check(layer_ != nullptr, "cannot write");
    for (const auto& [name, type] :
         {std::pair("id", numbered ? OFTInteger64 : OFTString), std::pair("minutes", OFTReal)}) {
        const OwnedHandle field(OGR_Fld_Create(name, type), OGR_Fld_Destroy);
        trap.check(OGR_L_CreateField(layer_, field.get(), FALSE) == OGRERR_NONE, "cannot write");
    }
    trap.check(OGR_L_StartTransaction(layer_) == OGRERR_NONE, "cannot write");
}

void OutlineWriter::add(const std::string& id, double minutes,
                        std::span<const isochrone::Polygon> polygons) {
    const ErrorTrap trap(path_);
    const OwnedHandle feature(OGR_F_Create(OGR_L_GetLayerDefn(layer_)), OGR_F_Destroy);
    OGR_F_SetFieldString(feature.get(), 0, id.c_str());
    OGR_F_SetFieldDouble(feature.get(), 1, minutes);
    if (!polygons.empty()) {
        OGR_F_SetGeometryDirectly(feature.get(), multipolygon_of(polygons));
    }
    trap.check(OGR_L_CreateFeature(layer_, feature.get()) == OGRERR_NONE, "cannot write");
}

void OutlineWriter::commit() {
    const ErrorTrap trap(path_);
    trap.check(OGR_L_CommitTransaction(layer_) == OGRERR_NONE, "cannot write");
    close_written(dataset_, trap);
    if (!names_geopackage(path_)) {
        // GDAL does not notice when writing GeoJSON fails, as on a full disk.
        const UnnotedReads unnoted;
        const InputFile file(pending_.path());
        std::string end(std::min<std::uint64_t>(file.size(), 5), ' ');
        file.read_at(file.size() - end.size(), end.data(), end.size());
        trap.check(end == "\n]\n}\n", "cannot write: the file is cut short");
    }
    pending_.commit();
}

} // namespace powertrain::io::gdal
