#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/access.hpp>

// Accessibility from files to files, which needs GDAL.
//
// `travel` is an OpenStreetMap extract, a layer of lines, a table of edges or a friction raster.
// Points are a CSV with x,y or lon,lat, or a vector layer ("FILE:LAYER" picks one of several),
// whose other shapes give their centroids. Outputs appear whole or not at all.
namespace powertrain::io {

enum class TravelMode { walk, bike };

enum class Direction {
    both,
    /// As the field `oneway` says, if there is one: yes, true or 1 as drawn, and -1 against that.
    oneway,
    /// Every line or row goes only as drawn.
    forward,
};

struct TravelOptions {
    /// Of the lines. Empty takes "edges", else the only one.
    std::string layer{};
    /// The points that a table of edges joins.
    std::filesystem::path nodes{};
    /// Of the CSV files, and of layers that have none. Empty is EPSG:4326 for CSV files alone.
    std::string crs{};
    /// Of the CSV files, if not UTF-8.
    std::string encoding{};
    /// Chooses OpenStreetMap's ways, and the defaults of the next three.
    TravelMode mode = TravelMode::walk;
    /// In km/h: 4.8 on foot, and 15 by bike.
    std::optional<double> speed{};
    /// The field with each line's seconds, in place of the speed.
    std::string time_field{};
    /// Unset, it is oneway by bike or with a time field, else both.
    std::optional<Direction> direction{};
    /// These are as in NetworkOptions and FrictionOptions.
    bool reverse = false;
    double max_snap = 200;
    double min_piece = 5000;
    std::optional<isochrone::FrictionUnits> units{};
    std::size_t neighbours = 8;
    isochrone::Corners corners = isochrone::Corners::open;
};

/// The cells of a result: those of `like`, else the friction raster's, else squares around the
/// network, in its CRS if that is planar and in metres, else in its UTM zone.
struct MapGridOptions {
    std::filesystem::path like{};
    /// The squares' side in metres; 100 if unset.
    std::optional<double> cell{};
};

struct AccessibilityOptions {
    TravelOptions travel{};
    MapGridOptions grid{};
    /// Its memory is for the origins in hand and their searches, on top of the network and places.
    isochrone::AccessOptions access{};
    /// Fields of the places, or bands. Empty counts each point 1 as "places", or takes all bands.
    std::vector<std::string> values{};
    /// KEY or KEY=VALUE: which points and areas of an OpenStreetMap extract are places.
    std::string tag{};
    /// Points to start from, in place of a grid. The output is then a .csv.
    std::filesystem::path origins{};
    /// The people of Statistic::two_step, read as the places are.
    std::filesystem::path demand{};
    std::string demand_value{};
    /// Where to draw one band of a map, and its name or number from 1.
    std::filesystem::path preview{};
    std::string preview_band{};
    /// As in WriteOptions.
    bool overwrite = false;
};

struct AccessibilityReport {
    /// For each band: "jobs_sum_15", and what a legend says of it.
    std::vector<std::string> names{};
    std::vector<std::string> titles{};
    /// With points as origins there is one column, and a row and an id for each.
    std::size_t height = 0;
    std::size_t width = 0;
    std::vector<std::string> ids{};
    std::string crs{};
    std::optional<GeoTransform> geotransform{};
    std::vector<std::filesystem::path> inputs{};
};

/// Writes a .tif of float32 with NaN as nodata, or a .csv. `places` are points, a raster whose
/// cells count at their centres, or an OpenStreetMap extract.
POWERTRAIN_API AccessibilityReport map_accessibility(const Context& context,
                                                     const std::filesystem::path& travel,
                                                     const std::filesystem::path& places,
                                                     const std::filesystem::path& output,
                                                     const AccessibilityOptions& options);

struct AccessibilityState;

/// The same in parts, to share a map among machines. It reads the inputs once; copies share them.
class POWERTRAIN_API Accessibility {
public:
    Accessibility(const Context& context, const std::filesystem::path& travel,
                  const std::filesystem::path& places, const AccessibilityOptions& options);

    [[nodiscard]] const AccessibilityReport& report() const;
    /// f32 (end - first, width, bands)
    [[nodiscard]] HostArray rows(std::size_t first, std::size_t end) const;

private:
    std::shared_ptr<const AccessibilityState> state_;
};

/// Writes f32 (height, width, bands) as map_accessibility does, reading them from the top down. Of
/// the options it takes the preview, `overwrite` and the progress.
POWERTRAIN_API void write_accessibility(const AccessibilityReport& report, const Reader& results,
                                        const std::filesystem::path& output,
                                        const AccessibilityOptions& options = {});

struct OutlineOptions {
    TravelOptions travel{};
    MapGridOptions grid{};
    std::vector<double> minutes{};
    std::size_t memory = 0;
    Progress progress{};
    bool overwrite = false;
};

/// Writes a .geojson or .gpkg with a feature (id, minutes) for each point, then each limit: the
/// valid multipolygon of the grid's cells that it reaches, or null.
POWERTRAIN_API void write_isochrones(const Context& context, const std::filesystem::path& travel,
                                     const std::filesystem::path& points,
                                     const std::filesystem::path& output,
                                     const OutlineOptions& options);

struct TravelTimeOptions {
    TravelOptions travel{};
    isochrone::TripOptions trips{};
    bool overwrite = false;
};

/// Writes a .csv of from_id,to_id,seconds for the pairs within reach, in the inputs' order.
POWERTRAIN_API void write_travel_times(const Context& context, const std::filesystem::path& travel,
                                       const std::filesystem::path& origins,
                                       const std::filesystem::path& places,
                                       const std::filesystem::path& output,
                                       const TravelTimeOptions& options = {});

} // namespace powertrain::io
