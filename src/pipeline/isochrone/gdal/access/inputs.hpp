#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/access.hpp>

#include "io/formats.hpp"
#include "isochrone/access/travel.hpp"
#include "support/sections.hpp"

// What the jobs on travel read.
namespace powertrain::isochrone {

inline constexpr const char* degrees_crs = "EPSG:4326";

struct PointSet {
    std::filesystem::path path{};
    std::string crs{};
    std::vector<Point> points{};
    /// Empty if they are the rows from 0.
    std::vector<std::string> ids{};
    /// f64 (V, N), with NaN for a missing value.
    HostArray values{};
    std::vector<std::string> value_names{};
    /// What to warn of.
    std::string remark{};
    /// They were picked from an extract by their tag.
    bool tagged = false;

    [[nodiscard]] std::string id(std::size_t index) const;
};

struct PointRequest {
    const io::TravelOptions& options;
    std::vector<std::string> values{};
    std::string tag{};
    /// They are the nodes of a table of edges.
    bool nodes = false;
};

/// Throws a FileError if there is no point, or no CRS.
PointSet read_points(const std::filesystem::path& path, const PointRequest& request);

/// `own` if there is one, else the CRS that the options give, else a FileError.
std::string crs_or_given(const std::string& own, const io::TravelOptions& options,
                         const std::filesystem::path& path);

struct MapGrid {
    /// For messages.
    std::filesystem::path source;
    std::string crs;
    GeoTransform geotransform;
    std::size_t height;
    std::size_t width;

    /// Of a section of (H, W), row by row, in the CRS `wanted`.
    [[nodiscard]] std::vector<Point> centres(const Section& section,
                                             const std::string& wanted) const;
};

/// Throws a FileError if the raster has no place on the map.
MapGrid grid_of_raster(const std::filesystem::path& path, const Shape& shape,
                       const io::RasterMetadata& metadata, const io::TravelOptions& options);

/// Streets as a file gives them.
struct StreetMap {
    std::string crs;
    Space space;
    std::vector<Point> nodes{};
    std::vector<Street> streets{};
};

/// Nothing if the file is no network.
std::optional<StreetMap> read_streets(const std::filesystem::path& path,
                                      const io::TravelOptions& options);

Space space_of(const std::string& crs, const std::filesystem::path& path);
double speed_of(const io::TravelOptions& options);

/// A Travel and its place on the map.
class TravelMap {
public:
    TravelMap(const Context& context, const std::filesystem::path& path,
              const io::TravelOptions& options);

    [[nodiscard]] const Travel& travel() const { return *travel_; }
    [[nodiscard]] const std::string& crs() const noexcept { return crs_; }

    [[nodiscard]] MapGrid grid(const io::MapGridOptions& options) const;
    /// Warns of those that are not placed, and throws if none is. It uses up the coordinates.
    [[nodiscard]] Locations locate(PointSet& points) const;

private:
    void read_friction(const Context& context);
    [[nodiscard]] MapGrid grid_around_nodes(double cell) const;

    std::filesystem::path path_;
    io::TravelOptions options_;
    std::optional<Travel> travel_;
    std::string crs_;
    Space space_;
    std::vector<Point> nodes_;
    std::optional<MapGrid> friction_grid_;
};

/// One band as f64 (H, W), scaled as the file says, with NaN for nodata and masked cells.
HostArray band_values(const io::StoredArray& file, const HostArray& pixels, std::size_t band);

} // namespace powertrain::isochrone
