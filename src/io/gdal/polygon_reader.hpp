#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/isochrone.hpp>

#include "io/gdal/projection.hpp"

namespace powertrain::io::gdal {

/// The features of a vector layer, each as a whole-number id and polygons in a raster's cells.
/// One thread at a time may use it.
class PolygonReader {
public:
    /// An empty `id_field` is worked out, as io::IsochroneOptions describes. Polygons are
    /// reprojected if the layer has a CRS and the raster has both a CRS and a geotransform.
    PolygonReader(VectorLayer layer, const std::string& id_field, const RasterMetadata& raster);

    [[nodiscard]] bool has_crs() const noexcept { return !layer_.crs().empty(); }
    [[nodiscard]] const std::string& id_field() const noexcept { return id_field_; }

    void rewind() { layer_.rewind(); }
    /// Moves to the next feature and gives its id; nothing at the end.
    std::optional<std::int64_t> next();
    /// That feature's polygons, none of them empty.
    [[nodiscard]] std::vector<isochrone::Polygon> polygons() const;

private:
    void choose_id_field(const std::string& wanted);
    void collect(void* geometry, std::vector<isochrone::Polygon>& polygons) const;
    [[nodiscard]] isochrone::Ring read_ring(void* ring) const;

    VectorLayer layer_;
    std::string id_field_;
    int id_index_ = VectorLayer::own_number;
    std::optional<Projection> projection_;
    GeoTransform to_cells_{0, 1, 0, 0, 0, 1};
    std::int64_t id_ = 0;
};

} // namespace powertrain::io::gdal
