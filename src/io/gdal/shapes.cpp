#include "io/gdal/shapes.hpp"

#include <cmath>

#include "io/gdal/vector_api.hpp"
#include "io/gdal/vector_layer.hpp"

namespace powertrain::io::gdal {

std::vector<isochrone::Point> vertices_of(void* line) {
    constexpr int step = sizeof(isochrone::Point);
    std::vector<isochrone::Point> points(OGR_G_GetPointCount(line));
    if (!points.empty()) {
        OGR_G_GetPoints(line, &points[0].x, step, &points[0].y, step, nullptr, 0);
    }
    return points;
}

isochrone::Point centroid_of(void* geometry) {
    if (geometry == nullptr) {
        return {NAN, NAN};
    }
    if (wkbFlatten(OGR_G_GetGeometryType(geometry)) == wkbPoint) {
        return vertices_of(geometry).front();
    }
    const ErrorTrap quiet("");
    const OwnedHandle centroid(OGR_G_CreateGeometry(wkbPoint), OGR_G_DestroyGeometry);
    const bool found = OGR_G_Centroid(geometry, centroid.get()) == OGRERR_NONE &&
                       OGR_G_IsEmpty(centroid.get()) == 0;
    return centroid_of(found ? centroid.get() : nullptr);
}

std::string for_each_line(void* geometry,
                          FunctionRef<void(std::span<const isochrone::Point>)> visit) {
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type == wkbLineString) {
        visit(vertices_of(geometry));
        return "";
    }
    if (type != wkbMultiLineString && type != wkbGeometryCollection) {
        return OGRGeometryTypeToName(type);
    }
    std::string other;
    for (int part = 0; other.empty() && part < OGR_G_GetGeometryCount(geometry); ++part) {
        other = for_each_line(OGR_G_GetGeometryRef(geometry, part), visit);
    }
    return other;
}

} // namespace powertrain::io::gdal
