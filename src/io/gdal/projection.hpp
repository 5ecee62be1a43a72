#pragma once

#include <span>
#include <string>

#include <powertrain/isochrone.hpp>

#include "io/gdal/vector_layer.hpp"

// A CRS is WKT or anything else that GDAL takes, such as "EPSG:4326". East always comes first.
namespace powertrain::io::gdal {

/// An OGRSpatialReferenceH.
OwnedHandle parse_crs(const std::string& crs, const ErrorTrap& trap);
std::string wkt_of(void* reference, const ErrorTrap& trap);

struct CrsKind {
    bool geographic = false;
    bool web_mercator = false;
    /// The metres in one unit, or if geographic the degrees.
    double unit = 1;
};

/// `path` is what errors are about.
CrsKind kind_of_crs(const std::string& crs, const std::string& path);

/// For one thread at a time.
class Projection {
public:
    Projection(const std::string& from, const std::string& to, std::string path);

    /// Points that have no place in the new CRS become NaN.
    void apply(std::span<isochrone::Point> points) const;

private:
    std::string path_;
    OwnedHandle transformation_;
};

/// Projection::apply on all cores.
void reproject(std::span<isochrone::Point> points, const std::string& from, const std::string& to,
               const std::string& path);

} // namespace powertrain::io::gdal
