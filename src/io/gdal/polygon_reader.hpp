#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/isochrone.hpp>

#include "io/gdal/dataset.hpp"

namespace powertrain::io::gdal {

/// The features of a vector layer, each as a whole-number id and polygons in a raster's cells.
/// One thread at a time may use it.
class PolygonReader {
public:
    /// An empty `layer` or `id_field` is worked out, as io::IsochroneOptions describes. Polygons
    /// are reprojected if the layer has a CRS and the raster has both a CRS and a geotransform.
    PolygonReader(const std::filesystem::path& path, const std::string& layer,
                  const std::string& id_field, const RasterMetadata& raster);

    [[nodiscard]] bool has_crs() const noexcept { return has_crs_; }
    [[nodiscard]] const std::string& id_field() const noexcept { return id_field_; }

    void rewind();
    /// Moves to the next feature and gives its id; nothing at the end.
    std::optional<std::int64_t> next();
    /// That feature's polygons, none of them empty, with curves made into lines.
    [[nodiscard]] std::vector<isochrone::Polygon> polygons() const;

private:
    using Handle = std::unique_ptr<void, void (*)(void*)>;

    void choose_id_field(const std::string& wanted);
    void prepare_projection(const RasterMetadata& raster, const ErrorTrap& trap);
    [[nodiscard]] std::int64_t read_id() const;
    void collect(void* geometry, std::vector<isochrone::Polygon>& polygons,
                 const ErrorTrap& trap) const;
    [[nodiscard]] isochrone::Ring read_ring(void* ring, const ErrorTrap& trap) const;

    std::string path_;
    Dataset dataset_;
    /// The dataset owns it.
    void* layer_ = nullptr;
    std::string id_field_;
    /// -1 for the feature's own number.
    int id_index_ = -1;
    bool has_crs_ = false;
    Handle projection_;
    GeoTransform to_cells_{0, 1, 0, 0, 0, 1};
    Handle feature_;
    std::int64_t id_ = 0;
};

} // namespace powertrain::io::gdal
