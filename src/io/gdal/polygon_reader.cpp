#include "io/gdal/polygon_reader.hpp"

#include <cmath>

#include "io/gdal/shapes.hpp"
#include "io/gdal/vector_api.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {

PolygonReader::PolygonReader(VectorLayer layer, const std::string& id_field,
                             const RasterMetadata& raster)
    : layer_(std::move(layer)) {
    const ErrorTrap trap(layer_.path());
    choose_id_field(id_field);
    if (raster.geotransform) {
        GeoTransform to_map = *raster.geotransform;
        trap.check(GDALInvGeoTransform(to_map.data(), to_cells_.data()) != 0,
                   "cannot be placed: the raster's cells have no area");
        if (has_crs() && !raster.crs.empty()) {
            projection_.emplace(layer_.crs(), raster.crs, layer_.path());
        }
    }
}

void PolygonReader::choose_id_field(const std::string& wanted) {
    const auto adopt = [&](const std::string& name) {
        const std::optional<int> index = layer_.find_field(name);
        id_field_ = name;
        id_index_ = index.value_or(VectorLayer::own_number);
        return index.has_value();
    };
    std::vector<std::string> fields = layer_.field_names();
    if (wanted.empty() ? adopt("pivot") || adopt("pivot_id") || adopt("id") ||
                             (fields.size() == 1 && adopt(fields[0]))
                       : adopt(wanted)) {
        return;
    }
    fields.emplace_back("fid (the feature's own number)");
    throw FileError(layer_.path(),
                    concat("has no field called ",
                           wanted.empty() ? "pivot, pivot_id or id" : "'" + wanted + "'",
                           "; choose the pivot id with --id-field from ", join(fields, ", ")));
}

std::optional<std::int64_t> PolygonReader::next() {
    if (!layer_.next()) {
        return std::nullopt;
    }
    const std::optional<std::int64_t> id = layer_.integer(id_index_);
    if (!id) {
        layer_.fail(id_index_, "is not a whole number");
    }
    return id_ = *id;
}

std::vector<isochrone::Polygon> PolygonReader::polygons() const {
    const ErrorTrap trap(layer_.path());
    std::vector<isochrone::Polygon> polygons;
    if (layer_.geometry() != nullptr) {
        collect(layer_.geometry(), polygons);
    }
    return polygons;
}

void PolygonReader::collect(void* geometry, std::vector<isochrone::Polygon>& polygons) const {
    if (OGR_G_IsEmpty(geometry) != 0) {
        return;
    }
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type != wkbPolygon && type != wkbMultiPolygon && type != wkbGeometryCollection) {
        throw FileError(layer_.path(), concat("the feature with id ", id_, " holds a ",
                                              OGRGeometryTypeToName(type), ", not a polygon",
                                              type == wkbLineString || type == wkbMultiLineString
                                                  ? "; for streets, give --minutes"
                                                  : ""));
    }
    if (type == wkbPolygon) {
        polygons.emplace_back();
    }
    for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
        OGRGeometryH part = OGR_G_GetGeometryRef(geometry, index);
        if (type == wkbPolygon) {
            polygons.back().push_back(read_ring(part));
        } else {
            collect(part, polygons);
        }
    }
}

isochrone::Ring PolygonReader::read_ring(void* ring) const {
    isochrone::Ring points = vertices_of(ring);
    if (projection_) {
        projection_->apply(points);
    }
    for (isochrone::Point& point : points) {
        if (projection_ && std::isnan(point.x)) {
            throw FileError(layer_.path(), concat("cannot reproject the polygon with id ", id_,
                                                  " (is the file's CRS right?)"));
        }
        point = {to_cells_[0] + to_cells_[1] * point.x + to_cells_[2] * point.y,
                 to_cells_[3] + to_cells_[4] * point.x + to_cells_[5] * point.y};
    }
    return points;
}

} // namespace powertrain::io::gdal
