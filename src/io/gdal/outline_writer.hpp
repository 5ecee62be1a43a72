#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <powertrain/isochrone.hpp>

#include "io/gdal/dataset.hpp"
#include "support/pending_path.hpp"

namespace powertrain::io::gdal {

/// A .geojson or .gpkg of multipolygons with the fields id and minutes. It appears only on
/// commit().
class OutlineWriter {
public:
    /// Throws what the constructor would of this path, before the work.
    static void check(const std::filesystem::path& path);

    /// With `numbered`, the ids are whole numbers and their field is one too.
    OutlineWriter(const std::filesystem::path& path, const std::string& crs, bool numbered);

    /// Rings repeat their first point. No polygons make a null geometry.
    void add(const std::string& id, double minutes, std::span<const isochrone::Polygon> polygons);
    void commit();

private:
    std::string path_;
    PendingPath pending_;
    Dataset dataset_;
    void* layer_ = nullptr;
};

} // namespace powertrain::io::gdal
