#include "io/gdal/polygon_reader.hpp"

#include <algorithm>
#include <cmath>

#include <unistd.h>

#include "io/gdal/files.hpp"
#include "io/gdal/vector_api.hpp"
#include "support/file_errors.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

OGRLayerH choose_layer(GDALDatasetH dataset, const std::string& wanted, const std::string& path) {
    std::vector<std::string> names;
    OGRLayerH last = nullptr;
    for (int index = 0; index < GDALDatasetGetLayerCount(dataset); ++index) {
        OGRLayerH layer = GDALDatasetGetLayer(dataset, index);
        if (layer == nullptr || OGR_L_GetGeomType(layer) == wkbNone) {
            continue;
        }
        if (wanted == OGR_L_GetName(layer)) {
            return layer;
        }
        names.emplace_back(OGR_L_GetName(layer));
        last = layer;
    }
    if (names.empty()) {
        throw FileError(path, "holds no geometry");
    }
    if (wanted.empty() && names.size() == 1) {
        return last;
    }
    throw FileError(path,
                    concat(wanted.empty() ? "has several layers" : "has no layer '" + wanted + "'",
                           "; choose with --layer from ", join(names, ", ")));
}

} // namespace

PolygonReader::PolygonReader(const std::filesystem::path& path, const std::string& layer,
                             const std::string& id_field, const RasterMetadata& raster)
    : path_(path.string()), projection_(nullptr, OCTDestroyCoordinateTransformation),
      feature_(nullptr, OGR_F_Destroy) {
    ErrorTrap trap(path_);
    dataset_.reset(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr,
                              nullptr, nullptr));
    if (dataset_) {
        trap.forget(); // Drivers that were tried first may have complained.
    } else if (::access(path.c_str(), R_OK) != 0 && !path_.starts_with("/vsi")) {
        throw_system_error(path, "read");
    }
    trap.check(dataset_ != nullptr, "is not lists (.npy, .npz) or masks (.tif), and cannot be "
                                    "opened as polygons");
    note_files_behind(dataset_);
    layer_ = choose_layer(dataset_.get(), layer, path_);
    choose_id_field(id_field);
    prepare_projection(raster, trap);
}

void PolygonReader::choose_id_field(const std::string& wanted) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer_);
    const std::string own_number = lower_case(OGR_L_GetFIDColumn(layer_));
    const auto adopt = [&](const std::string& name) {
        id_field_ = name;
        id_index_ = OGR_FD_GetFieldIndex(definition, name.c_str()); // In any letter case.
        return id_index_ >= 0 || lower_case(name) == own_number || lower_case(name) == "fid";
    };
    std::vector<std::string> fields(OGR_FD_GetFieldCount(definition));
    for (int index = 0; std::string & field : fields) {
        field = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, index++));
    }
    if (wanted.empty() ? adopt("pivot") || adopt("pivot_id") || adopt("id") ||
                             (fields.size() == 1 && adopt(fields[0]))
                       : adopt(wanted)) {
        return;
    }
    fields.emplace_back("fid (the feature's own number)");
    throw FileError(path_,
                    concat("has no field called ",
                           wanted.empty() ? "pivot, pivot_id or id" : "'" + wanted + "'",
                           "; choose the pivot id with --id-field from ", join(fields, ", ")));
}

void PolygonReader::prepare_projection(const RasterMetadata& raster, const ErrorTrap& trap) {
    OGRSpatialReferenceH source = OGR_L_GetSpatialRef(layer_);
    // A GeoPackage says "Undefined geographic SRS" or the like where other formats say nothing.
    const char* name = source != nullptr ? OSRGetName(source) : nullptr;
    has_crs_ =
        source != nullptr && !(name != nullptr && std::string_view(name).starts_with("Undefined"));
    if (!raster.geotransform) {
        return;
    }
    GeoTransform to_map = *raster.geotransform;
    trap.check(GDALInvGeoTransform(to_map.data(), to_cells_.data()) != 0,
               "cannot be placed: the raster's cells have no area");
    if (!has_crs_ || raster.crs.empty()) {
        return;
    }
    const Handle target(OSRNewSpatialReference(raster.crs.c_str()), OSRRelease);
    trap.check(target != nullptr, "cannot be placed: the raster's CRS is not understood");
    // A geotransform gives easting first, whatever order the CRS defines. The layer's own
    // reference already says in which order its coordinates come.
    OSRSetAxisMappingStrategy(target.get(), OAMS_TRADITIONAL_GIS_ORDER);
    if (OSRIsSame(source, target.get()) == 0) {
        projection_.reset(OCTNewCoordinateTransformation(source, target.get()));
        trap.check(projection_ != nullptr, "cannot be reprojected to the raster's CRS");
    }
}

void PolygonReader::rewind() {
    const ErrorTrap trap(path_);
    OGR_L_ResetReading(layer_);
    trap.check(true, "cannot read");
}

std::optional<std::int64_t> PolygonReader::next() {
    const ErrorTrap trap(path_);
    feature_.reset(OGR_L_GetNextFeature(layer_));
    trap.check(true, "cannot read"); // Only the error tells a failure from the end.
    if (!feature_) {
        return std::nullopt;
    }
    id_ = read_id();
    return id_;
}

std::int64_t PolygonReader::read_id() const {
    OGRFeatureH feature = feature_.get();
    if (id_index_ < 0) {
        return OGR_F_GetFID(feature);
    }
    const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, id_index_));
    const bool present = OGR_F_IsFieldSetAndNotNull(feature, id_index_) != 0;
    if (present && (type == OFTInteger || type == OFTInteger64)) {
        return OGR_F_GetFieldAsInteger64(feature, id_index_);
    }
    const std::string_view text = present ? OGR_F_GetFieldAsString(feature, id_index_) : "";
    const double number = present && type == OFTReal ? OGR_F_GetFieldAsDouble(feature, id_index_)
                                                     : parse_double(trim(text)).value_or(NAN);
    if (!(std::abs(number) <= 0x1p53) || std::trunc(number) != number) {
        throw FileError(path_,
                        concat("feature ", OGR_F_GetFID(feature), " has '", text.substr(0, 60),
                               "' in the field '", id_field_, "', not a whole number"));
    }
    return static_cast<std::int64_t>(number);
}

std::vector<isochrone::Polygon> PolygonReader::polygons() const {
    const ErrorTrap trap(path_);
    std::vector<isochrone::Polygon> polygons;
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature_.get());
    if (geometry != nullptr && OGR_G_HasCurveGeometry(geometry, FALSE) != 0) {
        const Handle lines(OGR_G_GetLinearGeometry(geometry, 0, nullptr), OGR_G_DestroyGeometry);
        trap.check(lines != nullptr, concat("cannot follow the curves of id ", id_));
        collect(lines.get(), polygons, trap);
    } else if (geometry != nullptr) {
        collect(geometry, polygons, trap);
    }
    return polygons;
}

void PolygonReader::collect(void* geometry, std::vector<isochrone::Polygon>& polygons,
                            const ErrorTrap& trap) const {
    if (OGR_G_IsEmpty(geometry) != 0) {
        return;
    }
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type != wkbPolygon && type != wkbMultiPolygon && type != wkbGeometryCollection) {
        throw FileError(path_, concat("the feature with id ", id_, " holds a ",
                                      OGRGeometryTypeToName(type), ", not a polygon"));
    }
    if (type == wkbPolygon) {
        polygons.emplace_back();
    }
    for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
        OGRGeometryH part = OGR_G_GetGeometryRef(geometry, index);
        if (type == wkbPolygon) {
            polygons.back().push_back(read_ring(part, trap));
        } else {
            collect(part, polygons, trap);
        }
    }
}

isochrone::Ring PolygonReader::read_ring(void* ring, const ErrorTrap& trap) const {
    const int count = OGR_G_GetPointCount(ring);
    std::vector<double> x(count);
    std::vector<double> y(count);
    OGR_G_GetPoints(ring, x.data(), sizeof(double), y.data(), sizeof(double), nullptr, 0);
    if (projection_ && count > 0) {
        // The call may succeed although some points fail.
        std::vector<int> done(count);
        OCTTransformEx(projection_.get(), count, x.data(), y.data(), nullptr, done.data());
        if (std::count(done.begin(), done.end(), 0) > 0) {
            trap.check(false, concat("cannot reproject the polygon with id ", id_,
                                     " (is the file's CRS right?)"));
        }
    }
    isochrone::Ring points(count);
    for (std::size_t at = 0; at < points.size(); ++at) {
        points[at] = {to_cells_[0] + to_cells_[1] * x[at] + to_cells_[2] * y[at],
                      to_cells_[3] + to_cells_[4] * x[at] + to_cells_[5] * y[at]};
    }
    return points;
}

} // namespace powertrain::io::gdal
